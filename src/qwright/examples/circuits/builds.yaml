format: 1
application: qsvm
request: Tell failing builds from passing ones with a quantum kernel. The data is made up.
data: builds.csv
label: outcome
train: 24
test: 12
features: 4
seed: 7
