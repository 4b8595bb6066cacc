# Booking a train ticket. The stations are real; the list is model-written and its `demand` is made up.
name: trains
language: en-gb
distinct: [[origin, destination]]
slots:
  origin:
    values: &stations
      file: stations.csv
      column: station
      synonyms_column: also called
      weight_column: demand
    label: departure station
    ask:
      - Where are you leaving from?
      - Which station does your journey start at?
    cues: [from, leaving]
  destination:
    values: *stations
    ask:
      - Where are you going?
      - Which station are you travelling to?
    cues: [to]
  day:
    values: [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday]
    ask: Which day of the week are you travelling?
  class:
    values:
      - {value: standard, synonyms: [standard class, second class]}
      - {value: first, synonyms: [first class], weight: 0.2}
    ask: Standard or first class?

# The names that are not said as they are spelled.
pronunciations:
  Bridlington: Briddlington
  Lewes: Lewis
  London Marylebone: London Marlibun
  Reading: Redding
  Retford: Rettford
  Totnes: Totness

# An assumption about the recognizer. `sayagain fit` replaces it with what your logs show.
asr: {error_rate: 0.15, confidence: true}
