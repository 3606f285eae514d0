import type { Finding } from "../findings.ts";
import { cards, ibans, socialSecurityNumbers } from "./accounts.ts";
import { emails, ipAddresses, urls } from "./internet.ts";
import { phones } from "./phones.ts";

/** The more particular first: of two that match the same text, the first names it. */
const RULES = {
  email: emails,
  url: urls,
  ip: ipAddresses,
  iban: ibans,
  card: cards,
  ssn: socialSecurityNumbers,
  phone: phones,
};

export type Rule = keyof typeof RULES;
export const RULE_NAMES = Object.keys(RULES) as readonly Rule[];

export function* findByRules(text: string, rules: readonly Rule[]): Generator<Finding> {
  const plain = plainSigns(text);
  for (const rule of RULE_NAMES.filter((name) => rules.includes(name))) {
    for (const range of RULES[rule](plain)) yield { ...range, label: rule.toUpperCase() };
  }
}

/** Turns the spaces, dashes and wide forms that pasted text is full of into ASCII, one for one, so offsets hold. */
function plainSigns(text: string): string {
  return text
    .replace(/[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g, " ")
    .replace(/[\u00ad\u200b\u2010-\u2013\u2060\u2212]/g, "-")
    .replace(/[\uff01-\uff5e]/g, (wide) => String.fromCharCode(wide.charCodeAt(0) - 0xfee0))
    .replace(/[\u0660-\u0669\u06f0-\u06f9]/g, (digit) => String(digit.charCodeAt(0) % 16));
}
