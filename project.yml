title: "spacy-kie"
description: "Trains en_kie_clinical from public text and the labels in corpus/."

vars:
  config: "configs/clinical.cfg"
  meta: "configs/clinical.meta.json"
  train: "training/corpus/train.jsonl"
  dev: "training/corpus/dev.jsonl"
  gpu: -1

directories: ["assets", "training", "metrics", "packages"]

workflows:
  all: [fetch, corpus, labels, train, export, evaluate, package]

commands:
  - name: fetch
    help: "Fetch the public texts and check them. KIE_MIRROR names a local copy."
    script:
      - "python -m spacy_kie workflow fetch corpus/assets.toml assets"

  - name: corpus
    help: "Join the stand-off labels to their texts."
    script:
      - "python -m spacy_kie workflow corpus corpus/clinical assets training/corpus"
    deps: ["corpus/clinical", "corpus/assets.toml"]
    outputs: ["training/corpus/train.jsonl", "training/corpus/dev.jsonl"]

  - name: labels
    help: "Find the labels in the whole corpus: training streams it, and would see only its start."
    script:
      - "python -m spacy init labels ${vars.config} training/labels --paths.train ${vars.train} --paths.dev ${vars.dev} --paths.labels none --training.max_epochs 1"
    deps: ["configs/clinical.cfg", "training/corpus/train.jsonl"]
    outputs: ["training/labels"]

  - name: train
    help: "Train the encoder's adapters and the three heads."
    script:
      - "python -m spacy train ${vars.config} --output training/clinical --paths.train ${vars.train} --paths.dev ${vars.dev} --gpu-id ${vars.gpu}"
    deps: ["configs/clinical.cfg", "training/corpus/train.jsonl", "training/corpus/dev.jsonl", "training/labels"]
    outputs: ["training/clinical/model-last"]

  - name: export
    help: "Export the trained pipeline to ONNX Runtime, in int8."
    script:
      - "python -m spacy_kie export training/clinical/model-last training/clinical-int8"
    deps: ["training/clinical/model-last"]
    outputs: ["training/clinical-int8"]

  - name: evaluate
    help: "Score the export on the development set."
    script:
      - "python -m spacy_kie evaluate training/clinical-int8 ${vars.dev} --by kind --output metrics/clinical.json --errors metrics/clinical-errors.jsonl"
    deps: ["training/clinical-int8", "training/corpus/dev.jsonl"]
    outputs: ["metrics/clinical.json"]

  - name: package
    help: "Build a wheel of the export."
    script:
      - "python -m spacy package training/clinical-int8 packages --meta-path ${vars.meta} --build wheel --force"
    deps: ["training/clinical-int8", "configs/clinical.meta.json"]

  - name: ship
    help: "Make the trained pipeline the one that `kie install` builds."
    script:
      - "python -m spacy_kie workflow blueprint training/clinical/model-last ${vars.meta} spacy_kie/pipelines/en_kie_clinical"
    deps: ["training/clinical/model-last", "configs/clinical.meta.json"]
