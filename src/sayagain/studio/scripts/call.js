// Being the caller, by typing, keys or the microphone.

import { draft, inTurn } from "./draft.js";
import { ask, byId, onSubmit, went } from "./page.js";

const ALTERNATIVES = 5;
const Recognition = window.SpeechRecognition ?? window.webkitSpeechRecognition;
const words = byId("words").elements.words;
let call = null;
let listening = null;

function showCall(reply) {
  if (!went(reply)) return;
  byId("turns").innerHTML = reply.html;
  byId("prompt").textContent = reply.prompt;
  byId("replying").hidden = reply.is_over;
  if (reply.is_over) byId("start-call").focus({ preventScroll: true });
  (reply.is_over ? byId("turns").lastElementChild : byId("replying")).scrollIntoView({ block: "nearest" });
}

function answer(kind, transcripts = []) {
  inTurn(async () => showCall(await ask("reply", { call: call.call, kind, transcripts })));
}

function listen() {
  if (listening) return listening.stop();
  listening = Object.assign(new Recognition(), { lang: call.language, maxAlternatives: ALTERNATIVES });
  // A browser gives 0 where it has no score.
  listening.onresult = ({ results }) => answer("words", [...results[0]].map((each) => [each.transcript, each.confidence || null]));
  listening.onerror = ({ error }) => went({ error: `the browser's recognition failed: ${error}` });
  listening.onend = () => {
    listening = null;
    byId("listen").textContent = "Use the microphone";
  };
  byId("listen").textContent = "Stop listening";
  listening.start();
}

byId("start-call").addEventListener("click", () =>
  inTurn(async () => {
    const reply = await ask("start_call", { text: draft.text });
    showCall(reply);
    if (reply.error) return;
    call = reply;
    byId("scored").hidden = !reply.scored;
    words.focus();
  }),
);
onSubmit(byId("words"), ({ words, score }, form) => {
  answer("words", words.trim() ? [[words, score ? Number(score) : null]] : []);
  form.reset();
});
onSubmit(byId("keys"), ({ keys }, form) => {
  answer("keys", [[keys, null]]);
  form.reset();
});
byId("hang-up").addEventListener("click", () => answer("hang up"));
byId("microphone").hidden = !Recognition;
byId("listen").addEventListener("click", listen);
