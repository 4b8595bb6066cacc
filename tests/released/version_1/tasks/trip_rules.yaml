greet: true
default:
  low: ask again
  medium: confirm
  high: implicit
  give_up_after: 7
slots:
  origin: {high: confirm}
  day: {reject_below: 0.2, implicit_from: 0.7, accept_from: 0.9}
