// Calls the service, asking for a key when it wants one.

const dialog = document.querySelector("#key-dialog");
const forget = document.querySelector("#forget-key");
let asking = null;

forget.hidden = !sessionStorage.apiKey;
forget.addEventListener("click", () => {
  delete sessionStorage.apiKey;
  location.reload();
});

/** `body` is FormData or what becomes JSON. Throws an Error with the problem's detail. */
export async function call(method, path, { query = {}, body, onUpload } = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  const url = pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
  for (;;) {
    const { status, response } = await send(method, url, body, onUpload);
    if (status < 400) return response;
    const detail = response?.detail ?? `The service answered with status ${status}.`;
    const wantsKey = status === 401 || (status === 403 && sessionStorage.apiKey);
    if (!wantsKey || !(await askForKey(sessionStorage.apiKey ? detail : ""))) throw new Error(detail);
  }
}

export const get = (path, query) => call("GET", path, { query });

/** Looks words up in one version. An unknown word has an `error` in its item. */
export const similar = (model, words, k) => call("POST", "similar", { body: { model, words, k } });

// Unlike fetch, XMLHttpRequest reports an upload's progress.
function send(method, url, body, onUpload) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, url);
    request.responseType = "json";
    if (sessionStorage.apiKey) request.setRequestHeader("Authorization", `Bearer ${sessionStorage.apiKey}`);
    if (onUpload) request.upload.onprogress = (event) => onUpload(event.loaded / event.total);
    request.onload = () => resolve(request);
    request.onerror = () => reject(new Error("The service does not answer. Is it still running?"));
    const isJson = body && !(body instanceof FormData);
    if (isJson) request.setRequestHeader("Content-Type", "application/json");
    request.send(isJson ? JSON.stringify(body) : body);
  });
}

/** Whether a key was given. Calls that are refused together share one question. */
function askForKey(reason) {
  asking ??= new Promise((resolve) => {
    const input = dialog.querySelector("#key");
    dialog.querySelector("#key-reason").textContent = reason;
    dialog.returnValue = input.value = "";
    dialog.onclose = () => {
      const given = dialog.returnValue === "use";
      if (given) sessionStorage.apiKey = input.value.trim();
      forget.hidden = !sessionStorage.apiKey;
      asking = null;
      resolve(given);
    };
    dialog.showModal();
  });
  return asking;
}
