// A maintainer's word on a thread: which post is the fix, and what it is a duplicate of.
import { actionButton, actionForm, field, submitButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { linkTo } from "../ui/links.js";
import { fold, panel } from "../ui/parts.js";
import { change } from "./change.js";

/**
 * @param {Thread} thread
 * @param {number} comment
 * @param {Fix | undefined} offered The remedy that was found in that post.
 */
export function postActions(thread, comment, offered) {
  const isPinned = offered?.origin === "maintainer";
  const pin = isPinned
    ? actionButton("Unpin", () => withdrawFix(thread), "small quiet")
    : actionButton(
        "Pin as the fix",
        () => change(thread, ["PUT", "fix", { comment }], "Pinned as the fix."),
        "small quiet",
      );
  pin.id = `pin-${comment}`;
  const reject = () =>
    change(thread, ["POST", "rejected-fixes", { comment }], "It is no longer offered as a fix.");
  const isOffered = offered && !isPinned && offered.status !== "failed";
  return h("footer", "row", pin, isOffered && actionButton("Not the fix", reject, "small quiet"));
}

/** @param {Thread} thread */
function withdrawFix(thread) {
  return change(thread, ["DELETE", "fix"], "The maintainer's fix is withdrawn.");
}

/** @param {Thread} thread */
export function fixPanel(thread) {
  const { origin, from, comment, text } = thread.fix;
  const isRuled = origin === "maintainer" && !from;
  const written = isRuled && comment === undefined ? text : "";
  const box = h("textarea", { rows: 6, required: true }, written);
  const submit = submitButton("Save the fix");
  const save = () => change(thread, ["PUT", "fix", { text: box.value }], "The fix is saved.");
  return panel(
    "The fix",
    h(
      "p",
      "muted",
      isRuled ? "A maintainer chose it." : "Pin a post in the conversation, or write the fix yourself.",
    ),
    fold(
      written ? "Edit the fix" : "Write the fix",
      actionForm("stack", submit, save, field("The fix, in Markdown", box), submit),
    ),
    isRuled && actionButton("Withdraw it", () => withdrawFix(thread), "small"),
  );
}

/**
 * From "55", "#55", "owner/name#55", or the address of an issue or of its page here.
 * @param {string} text
 */
function originalOf(text) {
  const address = /([^/#]+\/[^/#]+)\/(?:issues\/)?(\d+)\/?(?:[?#].*)?$/.exec(text);
  if (address) return `${address[1]}#${address[2]}`;
  return /^#?\d+$/.test(text) ? Number(text.replace("#", "")) : text;
}

/** @param {Thread} thread */
export function duplicatePanel(thread) {
  if (thread.duplicate_of) {
    const unmark = () => change(thread, ["DELETE", "duplicate"], "It is no longer marked as a duplicate.");
    return panel(
      "Duplicate of",
      linkTo(thread.duplicate_of),
      actionButton("Not a duplicate", unmark, "small"),
    );
  }
  const input = h("input", {
    id: "original",
    type: "text",
    required: true,
    "aria-label": "The original thread",
    placeholder: "Its number or address",
  });
  const submit = submitButton("Mark");
  const mark = () =>
    change(thread, ["PUT", "duplicate", { of: originalOf(input.value.trim()) }], "Marked as a duplicate.");
  return panel("Duplicate of", actionForm("stack", submit, mark, h("div", "inline", input, submit)));
}
