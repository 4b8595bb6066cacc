# The values that builders of voice agents have reported trouble with.
name: field
language: en-gb
slots:
  origin:
    values: &towns [Dalton, Bolton, Leeds, York, Perth, Reading, Bristol, Cardiff, Dover, Exeter, Glasgow, Norwich]
    cues: [from]
  destination: {values: *towns, cues: [to]}
  class:
    values: [standard, {value: first, synonyms: [first class, premium], id: F1}]
  surname:
    values: [Reid, Reed, Smith, Jones, Patel, Walker, Murphy, Campbell]
  channel:
    values: [chat, email, other]
  drug:
    values: [hydralazine, hydroxyzine, metformin, lisinopril, warfarin, insulin, aspirin, omeprazole]
    wrong_cost: 500
