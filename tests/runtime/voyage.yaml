name: voyage
language: fr
slots:
  départ:
    values: &villes [Paris, Lyon, Marseille, Lille, Nantes, Nice, Rennes, Toulouse, Bordeaux, Strasbourg, Saint-Étienne, Le Mans, Aix-en-Provence, Orléans, Tours, Dijon]
    label: ville de départ
  destination: {values: *villes}
  jour: {values: [lundi, mardi, mercredi, jeudi, vendredi, samedi, dimanche]}
  classe:
    values:
      - {value: première, synonyms: [première classe]}
      - {value: seconde, synonyms: [seconde classe, deuxième classe]}
