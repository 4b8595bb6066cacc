greet: true
read_back: true
holds: likeliest
default: {reject_below: 0.4, implicit_from: 0.7, accept_from: 0.8, switch_after: 1, give_up_after: never}
slots:
  surname: {reject_below: 0.7, implicit_from: never}
