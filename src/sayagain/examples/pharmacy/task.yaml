# Refilling a prescription. The list is model-written, with real drugs that sound alike. It is not for clinical use.
name: pharmacy
language: en-us
slots:
  prescription:
    type: digits
    length: 7
    label: prescription number
    ask: What is the seven-digit prescription number on the label?
    cues: [prescription, number]
    must_confirm: true
    wrong_cost: 200
  birth_date:
    type: date
    range: [today-110y, today]
    label: date of birth
    ask: What is the patient's date of birth?
    cues: [born, birth]
  drug:
    values: {file: drugs.csv, column: drug, synonyms_column: also called}
    label: medication
    ask: Which medication do you need refilled?
    wrong_cost: 500  # The worst mistake that this call can make.
actions: [greet, ask, confirm, ask_confirm, read_back, choose, spell, keypad]

# An assumption about the recognizer. `sayagain fit` replaces it with what your logs show.
asr: {error_rate: 0.15, confidence: true}

# Time counts as well as turns, so a long read-back costs more than a short one.
reward: {turn: -0.5, second: -0.1}
