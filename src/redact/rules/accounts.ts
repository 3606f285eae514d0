import { rangesOf, type Range } from "../findings.ts";

/**
 * Tries each way to end a number that starts at a match of `starts` and goes on in groups, since an expiry date or
 * a word may follow it with the same spacing.
 */
function* checkedNumbers(
  text: string,
  starts: RegExp,
  group: RegExp,
  longest: number,
  isValid: (number: string) => boolean,
) {
  for (const { index: start } of text.matchAll(starts)) {
    let number = "";
    let end = 0;
    group.lastIndex = start;
    for (let match; number.length < longest && (match = group.exec(text));) {
      number += match[1];
      if (isValid(number)) end = group.lastIndex;
    }
    if (end > 0) yield { start, end };
  }
}

function passesLuhn(digits: string): boolean {
  let sum = 0;
  for (let place = 0; place < digits.length; place++) {
    const value = Number(digits[digits.length - 1 - place]) * (place % 2 === 1 ? 2 : 1);
    sum += value > 9 ? value - 9 : value;
  }
  return sum % 10 === 0;
}

export const cards = (text: string): Iterable<Range> =>
  checkedNumbers(
    text,
    /(?<!\d)[1-9]\d{3}/g,
    /(?:[\s.-]{1,3})?(\d{1,19})(?!\d)/y,
    19,
    (digits) => digits.length >= 13 && digits.length <= 19 && passesLuhn(digits),
  );

function passesMod97(iban: string): boolean {
  const digits = [...iban.slice(4), ...iban.slice(0, 4)].map((sign) => Number.parseInt(sign, 36)).join("");
  return BigInt(digits) % 97n === 1n;
}

export const ibans = (text: string): Iterable<Range> =>
  checkedNumbers(
    text,
    /(?<![a-z\d])[a-z]{2} ?\d\d|(?<=IBAN)[a-z]{2}\d\d/gi,
    /(?:[\s.-]{1,3})?([a-z\d]{1,34})(?![a-z\d])/iy,
    34,
    // One in 97 of all phrases such as "In 2019 we went there" has the right check digits, so the shape matters too.
    (iban) => /^(?=(?:\D*\d){10})(?:[A-Za-z]{2}[A-Z\d]{13,32}|[a-z\d]{15,34})$/.test(iban) && passesMod97(iban),
  );

export const socialSecurityNumbers = (text: string): Iterable<Range> =>
  rangesOf(/(?<!\d-?)\d{3}([- ])\d\d\1\d{4}(?!-?\d)/g, text);
