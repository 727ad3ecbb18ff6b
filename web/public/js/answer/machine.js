// The machine check: the verdict, the facts behind it, and a way to supply more.
import { actionForm, codeBox, command, field, submitButton, toast } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { factRows } from "../ui/facts.js";
import { definitions, fold, panel, verdictBadge } from "../ui/parts.js";
import { ask, currentInquiry } from "./inquiry.js";
import { curlHelp, probeHelp } from "./terminal.js";

/** @import { Inquiry } from "./inquiry.js" */

const CAUSE_VERDICTS = { confirmed: "Holds", ruled_out: "Ruled out", unknown: "Possible" };

/** @param {Environment} environment */
function verdictBlock({ verdict, reasons, causes = [] }) {
  const standing = causes.filter((cause) => cause.verdict !== "ruled_out");
  if (verdict === "confirmed")
    return [
      verdictBadge(verdict),
      h("p", {}, h("strong", {}, `${standing[0]?.title ?? "Confirmed"}. `), reasons.join(" ")),
    ];
  const items = causes.map((cause) =>
    h(
      "li",
      cause.verdict,
      h("strong", {}, `${CAUSE_VERDICTS[cause.verdict]}: `),
      `${cause.title}. `,
      cause.reason,
    ),
  );
  return [verdictBadge(verdict), h("ul", "causes", items)];
}

/** @param {Facts} facts */
function factsBlock(facts) {
  const rows = factRows(facts);
  if (!rows.length) return h("p", "muted", "The log says nothing about the machine that it ran on.");
  return definitions(
    rows.map(({ name, value, probed }) => [name, [value, probed && h("small", "muted", " probed")]]),
  );
}

/**
 * What a command printed goes to the end of the log, where the server reads it like the rest.
 * @param {Inquiry} inquiry
 */
function outputForm({ log, answer }) {
  const output = codeBox({ rows: 4, wrap: "off", required: true });
  const submit = submitButton("Check again");
  const check = async () => {
    await ask(`${log.trimEnd()}\n\n${output.value}`, { count: false });
    const isSame = JSON.stringify(currentInquiry()?.answer.facts) === JSON.stringify(answer.facts);
    toast(isSame ? "That output held no new facts about the machine." : "Checked again, with the new facts.");
  };
  return actionForm("stack", submit, check, field("Paste its output", output), submit);
}

/**
 * @param {Inquiry} inquiry
 * @param {Environment | undefined} environment The best match's, or that of one that was ruled out.
 */
export function machinePanel(inquiry, environment) {
  const { facts, notes = [] } = inquiry.answer;
  const settling = environment?.command;
  const more = [
    h(
      "p",
      {},
      settling ? "To settle it, run this where the log was made:" : "Run this where the log was made:",
    ),
    command(settling ?? "nvidia-smi"),
    fold(
      settling?.includes("dejalog") ? "No dejalog on that machine?" : "Other ways",
      probeHelp(),
      curlHelp(),
    ),
    outputForm(inquiry),
  ];
  return panel(
    "Your machine",
    environment?.causes && verdictBlock(environment),
    notes.map((note) => h("p", "caution", note)),
    factsBlock(facts),
    environment &&
      !environment.causes &&
      h("p", "muted", "The best match has no check to make against a machine."),
    settling ? more : fold("Add facts about it", more),
  );
}
