# Young's two-variable form, with an imperfect but good recognizer. Try `sayagain solve young`.
# The paper gives its rewards but no statistics. These were chosen to give its Figure 3(b).
name: young
slots:
  day:
    values: [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday]
  city:
    values: [London, Cambridge, Oxford, Bristol, Leeds, York, Glasgow, Cardiff]
actions: [ask, confirm, ask_confirm]
state: levels
reward: {success: 100, wrong: 0, turn: -1}
asr:
  confidence: true
  levels:  # Each list runs low, medium, high.
    error: [0.5, 0.2, 0.05]
    ask: [0.2, 0.3, 0.5]
    confirm: [0.05, 0.15, 0.8]

# In the paper the agent may ask again without end.
max_setbacks: 30
