name: order
slots:
  surname:
    values: [Reed, Reid, Dalton, Walton, Bolton]
  account: {type: digits, length: 7, must_confirm: true}
  day: {type: date, range: [today, today+90]}
actions: [greet, ask, confirm, ask_confirm, read_back, choose, spell]
asr: {error_rate: 0.2, confidence: true}
