export const SAMPLES = [
  {
    name: "Clinic",
    types: "person, drug, disease, company, city",
    text:
      "Nora Whitfield joined Siemens in Munich last spring. She takes ibuprofen for back pain, and was given " +
      "metformin when Dr. Samuel Okafor diagnosed diabetes.\n\n" +
      "After a move to Lisbon her asthma returned, so she now carries salbutamol as well. Her insurer, Allianz, " +
      "has asked Helen Carter to review the claim.",
  },
  {
    name: "Contract",
    types: "contract party, person, date, amount of money, state",
    text:
      "This agreement is made on March 3, 2025 between Harbor Tools Inc. and Linden Freight LLC.\n\n" +
      "The buyer shall pay $48,000 by June 30, 2025. Notices go to Grace Palmer. The laws of Delaware govern.",
  },
  {
    name: "Science",
    types: "scientist, chemical element, award, university, country",
    text:
      "Marie Curie left Poland to study at the University of Paris, where she and Pierre Curie discovered " +
      "polonium and radium.\n\nShe shared the Nobel Prize in Physics with him and Henri Becquerel, who had " +
      "noticed that uranium gives off rays.",
  },
];
