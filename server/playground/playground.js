import { answerCards, cutNotes, summary } from "./result.js";
import { requestBody, snippets } from "./snippets.js";

const byId = (id) => document.getElementById(id);
const url = new URL("v1/decide", location.origin + location.pathname).href;
let underWay = new AbortController();

function body() {
  return requestBody(byId("schema").value, {
    state: byId("text").value,
    details: true,
    long: byId("long").checked || undefined,
    min_confidence: byId("confidence").value ? byId("confidence").valueAsNumber : undefined,
  });
}

// Keeps a value such as 12345678901234567890 as it was written, in browsers that can.
function keepLargeNumbers(_key, value, context) {
  return typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER && context ? JSON.rawJSON(context.source) : value;
}

async function post(signal) {
  const headers = new Headers({ "Content-Type": "application/json" });
  const key = byId("key").value.trim();
  if (key) {
    // A header is bytes, and the server compares those of UTF-8.
    headers.set("Authorization", `Bearer ${String.fromCharCode(...new TextEncoder().encode(key))}`);
  }
  const response = await fetch(url, { method: "POST", headers, body: body(), signal }).catch(() => {
    throw new Error("The server did not answer. Is it still running?");
  });
  if (response.status === 401) {
    byId("key-field").hidden = false;
    byId("key").focus();
    showSnippet();
    throw new Error(key ? "The server refused this API key." : "The server needs its API key.");
  }
  if (!response.ok) {
    const refusal = await response.json().catch(() => ({}));
    throw new Error(refusal.error ?? `The server answered with status ${response.status}.`);
  }
  return [JSON.parse(await response.text(), keepLargeNumbers), response.headers.get("X-Inference-Time-Ms")];
}

function show({ status = "", error = "", cuts = [], cards = [] }) {
  byId("status").textContent = status;
  byId("error").textContent = error;
  byId("cuts").replaceChildren(...cuts);
  byId("answers").replaceChildren(...cards);
  byId("answers").ariaBusy = "false";
  // On a narrow screen the result is below the form. A focused key field must stay in sight.
  byId(document.activeElement === byId("key") ? "key" : "result").scrollIntoView({ block: "nearest" });
}

async function decide() {
  underWay.abort();
  const { signal } = (underWay = new AbortController());
  byId("status").textContent = "Deciding…";
  byId("answers").ariaBusy = "true";
  const start = performance.now();
  try {
    const [decision, modelMilliseconds] = await post(signal);
    show({ status: summary(decision, modelMilliseconds, performance.now() - start), cuts: cutNotes(decision), cards: answerCards(decision) });
  } catch (error) {
    if (!signal.aborted) show({ error: error.message });
  }
}

function showSnippet() {
  const language = document.querySelector("[name=language]:checked").value;
  byId("copied").textContent = "";
  try {
    byId("snippet").value = snippets[language](url, body(), !byId("key-field").hidden);
  } catch (error) {
    Object.assign(byId("snippet"), { value: "", placeholder: error.message });
  }
  byId("copy").disabled = !byId("snippet").value;
}

async function copy() {
  try {
    await navigator.clipboard.writeText(byId("snippet").value);
    byId("copied").textContent = "Copied.";
  } catch {
    // Over plain HTTP, only a page on this computer may use the clipboard.
    byId("snippet").focus();
    byId("snippet").select();
    byId("copied").textContent = "Selected: press Ctrl+C or Cmd+C.";
  }
}

byId("call").addEventListener("submit", (event) => {
  event.preventDefault();
  decide();
});
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    event.preventDefault();
    byId("call").requestSubmit();
  }
});
document.addEventListener("input", showSnippet);
byId("copy").addEventListener("click", copy);
showSnippet();
