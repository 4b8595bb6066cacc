name: every
language: en-us
slots:
  surname:
    values:
      - {value: Reed, id: S1}
      - {value: Reid, id: S2}
      - {value: Dalton, id: S3, weight: 2}
      - {value: Walton, id: S4}
      - {value: Nguyen, id: S5, synonyms: [Win], pronunciations: [nwin]}
  origin:
    values: &towns [Leeds, Lewes, York, Derby]
    cues: [from]
  destination:
    values: *towns
    cues: [to]
  account: {type: digits, length: 5, must_confirm: true, wrong_cost: 200}
  extension: {type: digits, length: [3, 4]}
  card: {type: digits, length: 6, check: luhn}
  plate: {type: code, pattern: AA99}
  day: {type: date, range: [2030-01-01, 2031-12-31]}
  pickup: {type: time, range: ["08:00", "18:00"], step: 15}
  size: {values: [small, large], optional: true}
actions: [greet, ask, confirm, ask_confirm, read_back, choose, spell, keypad]
asr: {error_rate: 0.15, confidence: true}
reward: {turn: -0.5, second: -0.1}
