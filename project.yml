title: "spacy-kie"
description: "Trains en_kie_clinical from public text and the labels in corpus/."

vars:
  config: "configs/clinical.cfg"
  meta: "configs/clinical.meta.json"
  train: "training/corpus/train.jsonl"
  dev: "training/corpus/dev.jsonl"
  graph: "--edges training/edges.tsv --semantic-network assets/umls-semantic-network"
  embedding: "--model ComplEx"
  gpu: -1

directories: ["assets", "training", "metrics", "packages"]

workflows:
  all: [fetch, corpus, labels, train, kb, embed, linker, assemble, export, evaluate, package]
  embeddings: [fetch, corpus, kb, compare, embed]

commands:
  - name: fetch
    help: "Fetch the public data and check it. KIE_MIRROR names a local copy."
    script:
      - "python -m spacy_kie workflow fetch corpus/assets.toml assets"
      - "python -m spacy_kie workflow vocabularies assets/vocabularies"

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

  - name: kb
    help: "Build the knowledge base, and map the further edges of the open graph to it."
    script:
      - "python -m spacy_kie workflow base assets/vocabularies corpus/lexicon training/kb"
      - "python -m spacy_kie workflow edges training/kb assets training/edges.tsv"
    deps: ["corpus/lexicon"]
    outputs: ["training/kb/concepts.safetensors", "training/edges.tsv"]

  - name: compare
    help: "Compare five embedding models on the graph around the corpus's concepts."
    script:
      - "python -m spacy_kie kb compare training/kb ${vars.graph} --corpus ${vars.train} --output metrics/embeddings.json"
    deps: ["training/kb/concepts.safetensors", "training/edges.tsv", "training/corpus/train.jsonl"]
    outputs: ["metrics/embeddings.json"]

  - name: embed
    help: "Train the best of them on the whole open graph."
    script:
      - "python -m spacy_kie kb embed training/kb ${vars.graph} ${vars.embedding}"
    deps: ["training/kb/concepts.safetensors", "training/edges.tsv"]
    outputs: ["training/kb/vectors.safetensors"]

  - name: linker
    help: "Train the linker's ranker."
    script:
      - "python -m spacy train configs/linker.cfg --output training/linker --paths.train ${vars.train} --paths.dev ${vars.dev}"
    deps: ["configs/linker.cfg", "training/kb", "training/corpus/train.jsonl"]
    outputs: ["training/linker/model-last"]

  - name: assemble
    help: "Put the linker into the trained pipeline."
    script:
      - "python -m spacy assemble configs/assemble.cfg training/assembled"
    deps: ["configs/assemble.cfg", "training/clinical/model-last", "training/linker/model-last"]
    outputs: ["training/assembled"]

  - name: export
    help: "Export the pipeline to ONNX Runtime, in int8."
    script:
      - "python -m spacy_kie export training/assembled training/clinical-int8"
    deps: ["training/assembled"]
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
      - "python -m spacy_kie workflow blueprint training/assembled ${vars.meta} corpus/lexicon spacy_kie/pipelines/en_kie_clinical"
    deps: ["training/assembled", "configs/clinical.meta.json", "corpus/lexicon"]
