// A version's synonym rules, and the team's verdicts on them.

import { decide, keyOf, readLists } from "./lists.js";

/**
 * A rule is a pair as the service gives it, with a `verdict`: accepted, rejected, removed (by a decision on
 * another pair) or none. Its `state` says if a verdict is being saved, or could not be.
 */
export class Review {
  #rules = new Map();
  #queue = Promise.resolve();

  constructor(name, getPairs) {
    Object.assign(this, { name, getPairs });
  }

  get rules() {
    return [...this.#rules.values()];
  }

  /** Rules that are gone since the last reading stay, so that their verdicts can be undone. */
  async read() {
    const [{ pairs, dropped }, lists] = await Promise.all([this.getPairs(), readLists(this.name)]);
    const current = new Map(pairs.map((pair) => [keyOf([pair.word, pair.synonym]), pair]));
    const rejected = new Set(lists.reject.flatMap(([a, b]) => [keyOf([a, b]), keyOf([b, a])]));
    const add = (rule) => {
      const key = keyOf([rule.word, rule.synonym]);
      return this.#rules.get(key) ?? this.#rules.set(key, rule).get(key);
    };
    // An accepted pair comes without the model's evidence, so what was known of it is kept.
    for (const pair of pairs) pair.kind === "accepted" ? add({ ...pair, score: null }) : Object.assign(add(pair), pair);
    for (const [word, synonym] of lists.reject) add({ word, synonym });
    for (const [word, synonym] of dropped) add({ word, synonym, dropped: true });
    for (const [key, rule] of this.#rules) {
      if (current.has(key)) rule.verdict = current.get(key).kind === "accepted" ? "accepted" : null;
      else rule.verdict = rejected.has(key) ? "rejected" : rule.dropped ? null : "removed";
    }
    this.isCompared = dropped.length > 0 || pairs.some((pair) => pair.new !== null);
  }

  /** Verdicts are sent in order. After the last, the rules are read again, since one may take others along. */
  async decide(rule, verdict, onChange) {
    // An accepted word is never corrected, which is not what is wanted for a misspelling.
    const list = { accepted: rule.kind === "misspellings" ? "corrections" : "accept", rejected: "reject" }[verdict];
    const save = async () => {
      await decide(this.name, list, [rule.word, rule.synonym]);
      Object.assign(rule, { verdict, state: null });
      if (!this.rules.some(({ state }) => state === "saving")) await this.read();
    };
    rule.state = "saving";
    onChange();
    try {
      await (this.#queue = this.#queue.then(save, save));
    } catch (error) {
      rule.state &&= "not saved";
      throw error;
    } finally {
      onChange();
    }
  }
}
