title: A classifier of your own labels
description: The .spacy files here hold your reports unredacted. Share only the folder named package.

# Change one here, or for a run: spacy project run all . --vars.version 0.2.0
vars:
  name: "NAME"
  version: 0.1.0
  config: config.cfg
  rules: rules.toml
  gpu: -1

workflows:
  all: [train, evaluate, package]

commands:
  - name: train
    help: Train on the training part, and score on the dev part
    script:
      - >-
        python -m spacy_clinnlp.cli.project train "${vars.config}" . -o training
        --rules "${vars.rules}" --gpu ${vars.gpu}
    # Two variables side by side in a list would be read as one item.
    deps: ["${vars.config}", train.spacy, "${vars.rules}", dev.spacy]
    outputs: [training/model-best]

  - name: evaluate
    help: Judge the model on the test part
    script:
      - python -m spacy_clinnlp evaluate training/model-best test.spacy -o scores.json
    deps: [training/model-best, test.spacy]
    outputs: [scores.json, scores.html]

  - name: package
    help: Make a folder to hand over, with both wheels and the model card
    script:
      - >-
        python -m spacy_clinnlp.cli.project package training/model-best scores.json -o package
        --name "${vars.name}" --version ${vars.version}
    deps: [training/model-best, scores.json]
    outputs: [package]
