# Finding a computer, after Pietquin and Dutoit (section IX.A). The records are made up by generate.py.
name: computers
database:
  file: computers.json
  table: [notebook, desktop]
  table_column: kind
  show: []  # Other columns for `call.records`, such as a price. The rest are never stored.
slots:
  kind:
    ask: A notebook or a desktop?
  platform:
    ask: A PC or a Mac?
  processor:
    ask: Which processor would you like?
  speed:
    label: processor speed
    ask: How fast should the processor be?
  memory:
    ask: How much memory do you need?
  disk:
    label: disk size
    ask: How large a disk do you need?
  brand:
    ask: Which brand would you like?

# An assumption about the recognizer. `sayagain fit` replaces it with what your logs show.
asr: {error_rate: 0.15, confidence: true}
