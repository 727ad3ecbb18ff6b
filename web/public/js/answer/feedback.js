// "This fixed it" and "Not my problem".
import { call } from "../api.js";
import { actionButton } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { counted } from "../ui/format.js";
import { icon } from "../ui/icons.js";

/** @param {Feedback | undefined} feedback */
function tally(feedback) {
  return feedback?.fixed ? `It fixed this for ${counted(feedback.fixed, "person", "people")}.` : "";
}

/** @param {Match} match */
export function feedbackBlock({ id, feedback }) {
  const block = h("div", { class: "feedback", tabindex: -1 });
  /** @param {keyof Feedback} verdict */
  const vote = (verdict) => async () => {
    /** @type {{feedback: Feedback}} */
    const reply = await call("POST", "feedback", { id, verdict });
    fill(block, h("span", "muted", `Thank you, that is noted. ${tally(reply.feedback)}`));
    block.focus({ preventScroll: true });
  };
  fill(
    block,
    actionButton([icon("check"), "This fixed it"], vote("fixed"), "small"),
    actionButton([icon("cross"), "Not my problem"], vote("not_mine"), "small"),
    h("span", "muted", tally(feedback)),
  );
  return block;
}
