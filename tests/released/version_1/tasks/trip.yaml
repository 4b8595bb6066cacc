name: trip
slots:
  origin:
    values: &towns {file: towns.csv, column: town, id_column: code, synonyms_column: also called, weight_column: demand}
    ask: [Where are you leaving from?, Which town does your trip start in?]
    cues: [from]
  destination:
    values: *towns
    cues: [to]
    wrong_cost: 150
  day:
    values: [Monday, Tuesday, Thursday, Friday, Sunday]
prompts:
  greet: Welcome to the coach line. How can I help?
asr: {error_rate: 0.25, confidence: true}
user: {silent: [0.03, 0.05], unlisted: 0}
