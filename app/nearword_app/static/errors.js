// Puts the service's errors, which are written for programmers, in words for the page's user.

import { html } from "./dom.js";
import { link } from "./links.js";
import { notice, quoted } from "./parts.js";

const REWORDED = {
  invalid_key: "This service needs an API key.",
  read_only_key: "This needs a write key. Yours can only look.",
  invalid_model_name: "A model's name has up to 64 small letters, digits, dots, hyphens and underscores, " +
    "and starts with a letter or a digit.",
};
const NAMES_A_CALL = /\b(GET|POST|PUT|PATCH|DELETE) \//;

/** The service's prose, with its `names` set as code. */
export const prose = (text) => text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? html("code", {}, part) : part));

/** `word` is the word that was looked up, if the error is about one. */
export function explain({ code, message, detail = message, word }) {
  if (word && code === "unknown_word") return ["The model knows nothing like ", quoted(word), "."];
  if (word && code === "several_words") {
    const search = html("a", { href: link("search", { q: word }) }, "Try it as a search");
    return [quoted(word), " is several words, and the model has no such phrase. ", search, "."];
  }
  return prose(REWORDED[code] ?? detail.split(/(?<=\.) /).filter((sentence) => !NAMES_A_CALL.test(sentence)).join(" "));
}

/** An error as a notice, which offers `retry` if that may help. */
export const failure = (error, retry) =>
  notice("error", html("p", { class: "grow" }, explain(error)),
    retry && error.mayPass && html("button", { type: "button", onclick: retry }, error.wantsKey ? "Enter a key" : "Try again"));

/** Throws if the lookup of an item's word failed. */
export function found(item) {
  if (item.error) throw Object.assign(new Error(item.error.detail), item.error, { word: item.word });
  return item;
}
