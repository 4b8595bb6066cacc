holds: likeliest
default: {reject_below: 0.3, accept_from: 0.9}
