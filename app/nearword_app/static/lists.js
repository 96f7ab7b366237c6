// The team's lists, which overrule a model. They are changed entry by entry, so no one else's entry is lost.

import { call, get } from "./api.js";

const PATHS = {
  accept: "synonyms/accept",
  reject: "synonyms/reject",
  corrections: "corrections",
  protect: "words/protect",
  block: "words/block",
};

/** Equal for entries, words or pairs, that differ only in case. */
export const keyOf = (entry) => [entry].flat().join("\n").normalize("NFKC").toLowerCase();

export async function readLists(name) {
  const read = async ([list, path]) => [list, Object.values(await get(`models/${name}/${path}`))[0]];
  return Object.fromEntries(await Promise.all(Object.entries(PATHS).map(read)));
}

export const changeList = (name, list, body) => call("PATCH", `models/${name}/${PATHS[list]}`, { body });

/** Puts an entry in a list, and takes out those that say otherwise. With no list, it only takes them out. */
export async function decide(name, list, entry) {
  const [word, other] = [entry].flat();
  const isSame = (each) => keyOf(each) === keyOf(entry);
  const isAboutWord = (each) => keyOf([each].flat()[0]) === keyOf(word);
  const contradicts = {
    accept: isSame,
    reject: (each) => isSame(each) || keyOf(each) === keyOf([other, word]),
    corrections: ["corrections", "protect"].includes(list) ? isAboutWord : isSame,
    protect: (each) => list === "corrections" && isAboutWord(each),
  };
  const lists = await readLists(name);
  for (const [changed, test] of Object.entries(contradicts)) {
    const [add, remove] = [changed === list ? [entry] : [], lists[changed].filter(test)];
    if (add.length || remove.length) await changeList(name, changed, { add, remove });
  }
}
