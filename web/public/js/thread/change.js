import { call, threadPath } from "../api.js";
import { refresh } from "../router.js";
import { toast } from "../ui/controls.js";

/**
 * Changes a part of a thread, then shows the thread as it now is.
 * @param {Thread} thread
 * @param {[method: string, part: string, body?: object]} request
 * @param {string} news
 */
export async function change(thread, [method, part, body], news) {
  await call(method, `${threadPath(thread)}/${part}`, body);
  await refresh();
  toast(news);
}
