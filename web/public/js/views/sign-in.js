import { go } from "../router.js";
import { signIn } from "../session.js";
import { actionForm, command, field, submitButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { pageHead } from "../ui/parts.js";

/**
 * @param {string} why
 * @param {() => unknown} proceed
 * @returns {Page}
 */
export function signInPage(why, proceed) {
  const token = h("input", {
    id: "token",
    type: "password",
    required: true,
    autocomplete: "current-password",
  });
  const lasting = h("input", { type: "checkbox" });
  const submit = submitButton("Sign in", "primary");
  const enter = async () => {
    await signIn(token.value.trim(), lasting.checked);
    await proceed();
  };
  const remember = h("label", "row", lasting, "Stay signed in on this device");
  const content = h(
    "div",
    "sign-in stack",
    pageHead("Sign in", why),
    actionForm("card panel echo stack", submit, enter, field("Token", token), remember, submit),
    h("p", "muted", "Whoever runs this server can make you one:"),
    command("dejalog token create --role maintainer NAME"),
  );
  return { title: "Sign in", content, focus: token };
}

/** @type {View} */
export function signInView({ query }) {
  const to = query.get("to") ?? "";
  const why =
    "A token opens private repositories and, for maintainers, the bot and the tools on each thread.";
  return signInPage(why, () => go(/^#\/(?!answer|sign-in)/.test(to) ? to : "#/"));
}
