# Booking a table.
name: restaurant
language: en-us
slots:
  people: {type: number, range: [1, 12], label: number of people}
  day: {type: date, range: [today, today+60]}
  time: {type: time, range: ["11:30", "22:00"], step: 15}
  name: {type: name, part: last, ask: ["What last name should I put it under?", "Could you say the last name again?"]}
  phone: {type: phone}
  seating:
    values: [{value: inside, synonyms: [indoors]}, {value: outside, synonyms: [outdoors, terrace, patio]}]
    ask: Would you like to sit inside or outside?
  reminder: {type: boolean, label: text reminder, ask: "May we text you a reminder?"}
prompts:
  greet: Hello, this is the restaurant. How can I help you?
  read_back: >-
    That's a table for {people}, {seating}, on {day} at {time}, under {name}.
    Your number is {phone}, and you said {reminder} to a text reminder. Is that right?
  finish: Thank you. Your table is booked for {day} at {time}.

# An assumption about the recognizer. `sayagain fit` replaces it with what your logs show.
asr: {error_rate: 0.15}

# Time counts as well as turns, so a long read-back costs more than a short one.
reward: {turn: -0.5, second: -0.05}
