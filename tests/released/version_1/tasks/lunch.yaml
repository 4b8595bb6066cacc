name: lunch
slots: [food, area, price]
database: {file: lunch.csv, results: 1}
asr: {error_rate: 0.2, confidence: true}
