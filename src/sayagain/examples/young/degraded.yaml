# Statistics chosen to give Young's third strategy: every confirmation is explicit.
slots: [day, city]
reward: {wrong: 0}
asr:
  levels:
    error: [0.55, 0.25, 0.08]
    ask: [0.25, 0.35, 0.4]
    confirm: [0.05, 0.15, 0.8]
    ask_confirm: [0.3, 0.35, 0.35]
