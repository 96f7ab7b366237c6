// Examples to click, which the service draws from the model itself.

import { get } from "./api.js";
import { suggestions } from "./parts.js";
import { later } from "./waiting.js";

/** `pick` turns the examples into [text, link] pairs. A view can do without them, so an error shows nothing. */
export const examples = (model, pick) =>
  later(() => get("page/examples", { model }).then((all) => suggestions(pick(all)), () => null));
