name: levels
slots:
  day:
    values: [Monday, Tuesday, Thursday, Friday, Sunday]
  town:
    values: [Bolton, Dalton, Walton, Leeds, York]
actions: [ask, confirm, ask_confirm]
state: levels
asr: {error_rate: 0.25, confidence: true}
