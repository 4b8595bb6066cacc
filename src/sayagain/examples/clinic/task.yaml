# Finding a patient, or taking a new one's details, and booking a visit.
name: clinic
language: en-us
slots:
  name: {type: name}
  birth_date: {type: date, range: [today-110y, today], label: date of birth}
  phone: {type: phone}
  zip: {type: postcode}
  insured: {type: boolean, label: insurance, ask: "Do you have insurance?"}
  services:
    values: [checkup, vaccine, blood test, {value: prescription renewal, synonyms: [refill]}]
    multiple: true
    label: visit
    ask: "What do you need: a checkup, a vaccine, a blood test or a prescription renewal?"
  day: {type: date, range: [today, today+90], ask: "What day would you like to come in?"}
  time: {type: time, range: ["08:00", "17:30"], step: 15}

# The patients are made up. Your agent gives its own with `policy.start(directory=...)`.
identify: {file: patients.csv, id_column: id, match: [name, birth_date, zip], unknown: continue}

prompts:
  greet: Hello, this is the clinic. How can I help you?
  read_back: >-
    I have {name}, born on {birth_date}, with the phone number {phone} and the ZIP code {zip}.
    You said {insured} to having insurance. Your visit is on {day} at {time}, for: {services}. Is that right?
  finish: Thank you. We will see you on {day} at {time}.

# An assumption about the recognizer. `sayagain fit` replaces it with what your logs show.
asr: {error_rate: 0.15}

# Time counts as well as turns, so a long read-back costs more than a short one.
reward: {turn: -0.5, second: -0.05}
