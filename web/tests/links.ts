// Links that people may have kept. Rows are added for a new field or version, and never changed.

export const RELEASED = [
  [
    "#1/calculator/NYy7DQIxEERbsSYCyYhfAHItThazEpb2fNbZhkOna4EWiElpgYYoATsgm_dGMxMyjxkG6d6delHRBneh4HgRl4qSsgifF6vv8_G2gMbZk7Brg6EX2W2qunq-Vaa8EqaUmyEpnGAmxFpsj-v9AbNG8l0RygyTh8IaJPKPPFI7bTD_AA",
    "calculator",
    {
      text: 'symbol p\nchance(p) as "née 🎲"',
      dialect: "roll20",
      view: "at-least",
      values: { p: "18/37" },
      simulate: true,
      all: true,
      exact: true,
    },
  ],
  [
    "#1/office/q1YqyEnMU7KKVgrWU1bSUdKLd1WK1VHKzEtJLUgFEnklSlYlRaWpOkqJeZXlGalFqTB-SmZien5eYk4xTKBAyUrJUN8YaEhxamqKkpV5LQA",
    "office",
    { plan: ["S.#", "._E"], independent: true, anywhere: true, diagonals: true, p: "1/3", seed: 7 },
  ],
  [
    "#1/zombie/q1YqSa0oUbJSMozJs1QwiskzSjFTMEwxNNI1VNJRKs7MLc1JLElVsiopKk2tBQA",
    "zombie",
    { text: "1\n9 2\n2d6 1d12-1", simulate: true },
  ],
  ["#1/evens/q1YqzkxJLVayMjLQATJzS3MSS1KVrEqKSlNrAQ", "evens", { sides: 20, simulate: true }],
  ["#1/gallery/q1YqTk0sSs5QslJKTixKKVaqBQA", "gallery", { search: "cards" }],
  [
    "#1/reference/q1YqTk0sSs5QslLKTk0tUNJRSs5ILChJLQIK5GTmZpYUA4US85Iz8kEiJRmpukmlKempJUq1AA",
    "reference",
    { search: "keep", chapter: "limits", anchor: "the-budget" },
  ],
  [
    "#1/network/q1YqSa0oUbJScivKz9UJyY_JS9RJislL0klW0lFKSi0pT03NA8om6iiABPLyU1KLgdwkWwM9SyA_NS-lGKZXISRfqRYA",
    "network",
    { between: ["a", "c"], nodes: ["b=0.9"], ends: ["From", "To"] },
  ],
];
