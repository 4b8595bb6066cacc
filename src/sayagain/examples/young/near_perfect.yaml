# Statistics chosen to give Young's Figure 3(a): nothing is confirmed.
slots: [day, city]
reward: {wrong: 0}
asr:
  levels:
    error: [0.2, 0.004, 0.002]
    ask: [0.005, 0.015, 0.98]
    ask_confirm: [0.4, 0.3, 0.3]
