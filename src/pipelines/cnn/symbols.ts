// spaCy's reserved strings, from spaCy 3.8 (spacy/symbols.pyx; MIT, © ExplosionAI GmbH).

const words = (text: string) => text.trim().split(/\s+/);
const numbered = (stem: string, first: number, last: number, digits: number) =>
  Array.from({ length: last - first + 1 }, (_, index) => stem + String(first + index).padStart(digits, "0"));

/** A string's id is its position here, and only other strings are hashed. Token attributes have the same numbers. */
export const SYMBOLS: readonly string[] = [
  "",
  ...words(`
    IS_ALPHA IS_ASCII IS_DIGIT IS_LOWER IS_PUNCT IS_SPACE IS_TITLE IS_UPPER LIKE_URL LIKE_NUM LIKE_EMAIL IS_STOP
    IS_OOV_DEPRECATED IS_BRACKET IS_QUOTE IS_LEFT_PUNCT IS_RIGHT_PUNCT IS_CURRENCY`),
  ...numbered("FLAG", 19, 63, 2),
  ...words(`
    ID ORTH LOWER NORM SHAPE PREFIX SUFFIX LENGTH CLUSTER LEMMA POS TAG DEP ENT_IOB ENT_TYPE HEAD SENT_START
    SPACY PROB LANG ADJ ADP ADV AUX CONJ CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X EOL
    SPACE`),
  ...numbered("DEPRECATED", 1, 276, 3),
  ...words(`
    PERSON NORP FACILITY ORG GPE LOC PRODUCT EVENT WORK_OF_ART LANGUAGE LAW DATE TIME PERCENT MONEY QUANTITY
    ORDINAL CARDINAL acomp advcl advmod agent amod appos attr aux auxpass cc ccomp complm conj cop csubj
    csubjpass dep det dobj expl hmod hyph infmod intj iobj mark meta neg nmod nn npadvmod nsubj nsubjpass num
    number oprd obj obl parataxis partmod pcomp pobj poss possessive preconj prep prt punct quantmod relcl rcmod
    root xcomp acl ENT_KB_ID MORPH ENT_ID IDX _`),
];
