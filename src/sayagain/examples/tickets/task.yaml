# Booking a ticket, after Pietquin and Dutoit (section IX.B). The lists are model-written.
# Both cities come from one list and both times from another, so a bare value may be either's.
name: tickets
language: en-gb
slots:
  origin:
    values: {file: cities.txt}
    label: departure city
    ask: Which city are you leaving from?
    cues: [from]
  departure:
    values: {file: times.txt}
    label: departure time
    ask: At what hour do you want to leave?
    cues: [leaving, leave, departing]
  destination:
    values: {file: cities.txt}
    ask: Which city are you going to?
    cues: [to]
  arrival:
    values: {file: times.txt}
    label: arrival time
    ask: By what hour do you want to arrive?
    cues: [arriving, arrive, by]
  class:
    values:
      - {value: standard, synonyms: [standard class, second class]}
      - {value: first, synonyms: [first class]}
    ask: Standard or first class?
actions: [greet, ask, ask_open, confirm, ask_confirm, read_back, choose]

# An assumption about the recognizer. `sayagain fit` replaces it with what your logs show.
asr: {error_rate: 0.15, confidence: true}
