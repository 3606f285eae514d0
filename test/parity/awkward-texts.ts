/** Texts of the kinds that break other taggers. spaCy's answer is the right one, even where it errs. */
export const AWKWARD_TEXTS = [
  "\u{1F389}\u{1F389} Laura Bennett flew to London, and Laura Bennett loved it.",
  "Rene\u0301e Mu\u0308ller moved to Z\u00FCrich last year.",
  "\uFEFF  Hello,\r\n\r\n\tI met \u200B Martin Hale\u00A0in Berlin.\n",
  "",
  " ",
  "\n\t\r\n",
  "We met in Rome.",
  "Paris.",
  // spaCy throws on a lone surrogate, so that half of the case has no reference.
  "bad \uFFFD byte \u0000 here. Peter Walsh lives in Dublin.",
  "The constructor wrote __proto__ toString </s> <mask> [SEP] <<ENT>> to Alice Morgan in Oslo.",
  "Nora Whitfield joined Siemens in Munich and takes ibuprofen for her back. 99999999999999999999 ======== \u{1F389}",
  "Write to anna.reed@example.com, or send it to Anna Reed Clinic today.",
  "The form says [PERSON_1], but Grace Palmer signed it.\nFrom: Sofia Lane\nPlease ask Daniel Price.",
  '<b>Tom & "Jo"</b> met </mark><i>Ed</i> &amp; left. Tom\u001B[2J',
  "Ticket 19999 from user_ffjx in Leeds.",
  "k:".repeat(40),
  `${"ab.".repeat(30)}!`,
  "q".repeat(120),
  `https://example.com/a?b=${"\u2605".repeat(30)}`,
  // Casing and shapes that JavaScript and Python could see differently, and words that are spaCy's reserved strings.
  "\u0130stanbul, \u039F\u0394\u039F\u03A3, \u01C5ena, STRA\u1E9EE, \u{10400}\u{10428}, \uA7CB\u{10D50} and x\u00B2 \u0663\u0664 \u2167",
  "X gave the number of the agent to ORG _ under LAW, cos it\u2019s \u00A35 \u2014 they\u2019re gonna pay US$7.",
  // The full pipeline's parser would end an entity at these sentence boundaries.
  "Attendees\n\nJohn Adams\nMary Clark\n\nBoston\nMonday",
  "We drove to Paris. Texas came next.",
];

export const LONG_TEXT = `${"The meeting went on and nothing was decided. ".repeat(400)}Then Helen Carter left for Madrid.`;

/** Has `before` words, and as many pieces, ahead of "we thanked Mary Ellen Foster". */
export const nameAfter = (before) =>
  `${"and so on, ".repeat(before >> 2)}${"so ".repeat(before % 4)}we thanked Mary Ellen Foster for her help.`;
