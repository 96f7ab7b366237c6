// Calls the service, asking for a key when it wants one.

const dialog = document.querySelector("#key-dialog");
const forget = document.querySelector("#forget-key");
const KEY_CODES = ["invalid_key", "read_only_key"];
let asking = null;

forget.hidden = !sessionStorage.apiKey;
forget.addEventListener("click", () => {
  delete sessionStorage.apiKey;
  location.reload();
});

/** The service's problem document as an error. With no answer at all, `status` is 0. */
export class Problem extends Error {
  constructor({ status, code, detail = `The service answered with status ${status}.` }) {
    super(detail);
    this.code = code;
    this.wantsKey = KEY_CODES.includes(code);
    this.mayPass = this.wantsKey || status === 0 || status === 429 || status >= 500;
  }
}

/** Gives the reply's JSON, or else its text. `body` is FormData or what becomes JSON. */
export async function call(method, path, { query = {}, ...rest } = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  const url = pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
  for (let typed = null; ; ) {
    const key = typed ?? sessionStorage.apiKey;
    const request = await send(method, url, key, rest);
    const isJson = request.getResponseHeader("Content-Type")?.includes("json");
    const reply = isJson ? JSON.parse(request.response) : request.response;
    const problem = request.status >= 400 && new Problem({ ...(isJson && reply), status: request.status });
    // Only a key that works replaces the last one.
    if (typed && !problem.wantsKey) {
      sessionStorage.apiKey = typed;
      forget.hidden = false;
    }
    if (!problem) return reply;
    if (!problem.wantsKey) throw problem;
    typed = await askForKey(problem.code === "read_only_key" ? "This needs a write key." : key && "That key is not valid.");
    if (!typed) throw problem;
  }
}

export const get = (path, query) => call("GET", path, { query });

/** Looks words up in one version. An unknown word has an `error` in its item. */
export const similar = (model, words, k) => call("POST", "similar", { body: { model, words, k } });

// Unlike fetch, XMLHttpRequest reports an upload's progress.
function send(method, url, key, { body, onUpload, signal }) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open(method, url);
    if (key) request.setRequestHeader("Authorization", `Bearer ${key}`);
    if (onUpload) request.upload.onprogress = (event) => onUpload(event.loaded / event.total);
    signal?.addEventListener("abort", () => request.abort());
    request.onabort = () => reject(signal?.reason ?? new Error("The request was stopped."));
    request.onload = () => resolve(request);
    request.onerror = () => reject(new Problem({ status: 0, detail: "The service does not answer." }));
    const isJson = body && !(body instanceof FormData);
    if (isJson) request.setRequestHeader("Content-Type", "application/json");
    request.send(isJson ? JSON.stringify(body) : body);
  });
}

/** The key, or null if none was given. Calls that are refused together share one question. */
function askForKey(reason) {
  asking ??= new Promise((resolve) => {
    const input = dialog.querySelector("#key");
    dialog.querySelector("#key-reason").textContent = reason;
    dialog.returnValue = input.value = "";
    dialog.onclose = () => {
      asking = null;
      resolve(dialog.returnValue === "use" ? input.value.trim() : null);
    };
    dialog.showModal();
  });
  return asking;
}
