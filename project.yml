title: spacy-clinnlp
description: Train, judge and package models on public data. For your own labels, see docs/training.md.

# Change one for a run: spacy project run all . --vars.config configs/textcat/usual_recipe.cfg
vars:
  version: 0.1.0
  config: configs/textcat/report.cfg
  toxic_config: configs/textcat/toxic.cfg
  chunker_config: configs/chunker/viterbi.cfg
  roles_config: configs/roles/abstracts.cfg
  role_baseline: bag_of_words
  gpu: -1

directories: [assets]

assets:
  - dest: assets/sample_reports.csv
    description: Invented radiology reports, model-labelled. They show how training works and are too few to judge it.
  - dest: assets/NLMCXR_reports.tgz
    url: https://raw.githubusercontent.com/mlmed/torchxrayvision/f4087a0b0d0cdc6a5877fb5456965b6d29adb1e5/torchxrayvision/data/NLMCXR_reports.tgz
    checksum: fa5215d222be4eafc86e546ddc1429ab
    description: >-
      Open-i: chest X-ray reports from Indiana, coded by Demner-Fushman et al. (2016). A report is abnormal if it
      has a major MeSH term other than "normal" or "No Indexing". Licence: CC BY-NC-ND 4.0.
  - dest: assets/toxic/train.csv.gz
    description: &toxic >-
      Jigsaw's toxic comments (CC0). Get train.csv from Kaggle's Toxic Comment Classification Challenge, split
      its rows in two, and save them gzipped, each with the header, as assets/toxic/train.csv.gz and test.csv.gz.
  - dest: assets/toxic/test.csv.gz
    description: *toxic
  - dest: assets/conll2000/train.txt
    url: https://raw.githubusercontent.com/teropa/nlp/f89bc5a15b516208de1cfe2abe9692b7ed9a43e2/resources/corpora/conll2000/train.txt
    checksum: 2e2f24e90e20fcb910ab2251b5ed8cd0
    description: &conll >-
      The CoNLL-2000 chunking task (Tjong Kim Sang and Buchholz), from the Penn Treebank. For research use.
  - dest: assets/conll2000/test.txt
    url: https://raw.githubusercontent.com/teropa/nlp/f89bc5a15b516208de1cfe2abe9692b7ed9a43e2/resources/corpora/conll2000/test.txt
    checksum: 56944df34be553b72a2a634e539a0951
    description: *conll
  - dest: assets/pubmed_rct/train.txt
    description: &rct >-
      PubMed RCT (Dernoncourt and Lee, 2017). Copy train.txt, dev.txt and test.txt, whole or in part, from
      github.com/Franck-Dernoncourt/pubmed-rct into assets/pubmed_rct/.
  - dest: assets/pubmed_rct/dev.txt
    description: *rct
  - dest: assets/pubmed_rct/test.txt
    description: *rct
  - dest: assets/treebanks/genia.tar.gz
    description: >-
      The GENIA treebank, version 1 (CC BY 3.0): a tar archive of its XML files, from geniaproject.org or
      github.com/allenai/genia-dependency-trees.
  - dest: assets/treebanks/craft.tar.xz
    description: >-
      The CRAFT treebank (CC BY 3.0): a tar archive of the .tree files in github.com/UCDenver-ccp/CRAFT.
  - dest: assets/notes/mtsamples.zip
    url: https://www.kaggle.com/api/v1/datasets/download/tboyle10/medicaltranscriptions
    extra: true
    description: The MTSamples transcriptions, as Tara Boyle published them under CC0.
  - dest: assets/wnut17/wnut17train.conll
    url: https://raw.githubusercontent.com/leondz/emerging_entities_17/master/wnut17train.conll
    extra: true
    description: The training posts of WNUT 2017 (Derczynski, Nichols, van Erp and Limsopatham; CC BY 4.0).
  - dest: assets/asq_phi/queries.txt
    url: https://raw.githubusercontent.com/JamesWeatherhead/asq-phi/29980913f4c1122a89646588b5e02f155172499d/data/synthetic_clinical_queries.txt
    extra: true
    description: ASQ-PHI, clinical queries that a language model generated (Weatherhead et al., 2026; MIT).
  - dest: assets/ontology/disease_ontology_subset.obo
    description: Terms of the Disease Ontology (CC0) in OBO, from github.com/DiseaseOntology/HumanDiseaseOntology.
  - dest: assets/anatomy/body_parts.json
    description: >-
      Body parts with RadLex ids (ISC): version 1.0.0-rc.1 of data/body_parts.json in
      github.com/talkasab/anatomiclocations.org.
  - dest: assets/word_lists/surnames.txt.gz
    description: The US Census Bureau's surnames (public domain), commonest first, one a line, gzipped.
  - dest: assets/word_lists/first_names.txt.gz
    description: The US Social Security Administration's first names (public domain), one a line, gzipped.

workflows:
  all: [verify, convert, train, evaluate, package]
  demo: [convert-demo, train-demo, evaluate-demo, package-demo]
  toxic: [verify-toxic, convert-toxic, train-toxic, evaluate-toxic]
  chunker: [verify-chunker, convert-chunker, train-chunker, evaluate-chunker]
  roles: [verify-roles, convert-roles, train-roles, evaluate-roles]
  role-baseline: [verify-roles, convert-role-baseline, train-role-baseline, evaluate-role-baseline]
  sections: [verify, convert-sections, train-sections, evaluate-sections]

commands:
  # all: Open-i
  - name: verify
    help: Check the Open-i archive
    script:
      - python -m spacy_clinnlp.cli.project verify assets/NLMCXR_reports.tgz -o corpus/cxr/assets.json
    deps: [assets/NLMCXR_reports.tgz]
    outputs: [corpus/cxr/assets.json]

  - name: convert
    help: Split Open-i into training, dev and the benchmark's test part
    script:
      - python -m spacy_clinnlp convert assets/NLMCXR_reports.tgz --openi-split -o corpus/cxr
    deps: [assets/NLMCXR_reports.tgz]
    outputs: [corpus/cxr/train.spacy, corpus/cxr/dev.spacy, corpus/cxr/test.spacy]

  - name: train
    help: Train the classifier of abnormal chest X-ray reports
    script:
      - >-
        python -m spacy train ${vars.config} --output training/cxr --gpu-id ${vars.gpu}
        --paths.train corpus/cxr/train.spacy --paths.dev corpus/cxr/dev.spacy
    deps: ["${vars.config}", corpus/cxr/train.spacy, corpus/cxr/dev.spacy]
    outputs: [training/cxr/model-best]

  - name: evaluate
    help: Judge it on the test part
    script:
      - python -m spacy_clinnlp evaluate training/cxr/model-best corpus/cxr/test.spacy -o metrics/cxr.json
    deps: [training/cxr/model-best, corpus/cxr/test.spacy]
    outputs: [metrics/cxr.json, metrics/cxr.html]

  - name: package
    help: Make a folder to hand over, with both wheels and the model card
    script:
      - >-
        python -m spacy_clinnlp.cli.project package training/cxr/model-best metrics/cxr.json
        --name cxr --version ${vars.version} --assets corpus/cxr/assets.json -o packages/en_clinnlp_cxr
    deps: [training/cxr/model-best, metrics/cxr.json, spacy_clinnlp/__init__.py]
    outputs: [packages/en_clinnlp_cxr]

  # demo: the invented sample
  - name: convert-demo
    help: Split the sample reports
    script:
      - >-
        python -m spacy_clinnlp convert assets/sample_reports.csv --text-column report --label-column abnormal
        --patient-column mrn --identifier-column patient_name -o corpus/demo
      - python -m spacy_clinnlp.cli.project verify assets/sample_reports.csv -o corpus/demo/assets.json
    deps: [assets/sample_reports.csv]
    outputs: [corpus/demo/train.spacy, corpus/demo/dev.spacy, corpus/demo/test.spacy]

  - name: train-demo
    help: Train a classifier on the sample
    script:
      - >-
        python -m spacy train ${vars.config} --output training/demo --gpu-id ${vars.gpu}
        --paths.train corpus/demo/train.spacy --paths.dev corpus/demo/dev.spacy
    deps: ["${vars.config}", corpus/demo/train.spacy, corpus/demo/dev.spacy]
    outputs: [training/demo/model-best]

  - name: evaluate-demo
    help: Judge it on the test part
    script:
      - python -m spacy_clinnlp evaluate training/demo/model-best corpus/demo/test.spacy -o metrics/demo.json
    deps: [training/demo/model-best, corpus/demo/test.spacy]
    outputs: [metrics/demo.json, metrics/demo.html]

  - name: package-demo
    help: Make a folder to hand over, with both wheels and the model card
    script:
      - >-
        python -m spacy_clinnlp.cli.project package training/demo/model-best metrics/demo.json
        --name demo --version ${vars.version} --assets corpus/demo/assets.json -o packages/en_clinnlp_demo
    deps: [training/demo/model-best, metrics/demo.json, spacy_clinnlp/__init__.py]
    outputs: [packages/en_clinnlp_demo]

  # toxic: six labels on comments
  - name: verify-toxic
    help: Check that the comments are there
    script:
      - python -m spacy_clinnlp.cli.project verify assets/toxic -o corpus/toxic/assets.json

  - name: convert-toxic
    help: Cut a dev part from the training comments
    script:
      - >-
        python -m spacy_clinnlp convert assets/toxic/train.csv.gz --test assets/toxic/test.csv.gz --dev-share 0.05
        --text-column comment_text --label-column toxic --label-column severe_toxic --label-column obscene
        --label-column threat --label-column insult --label-column identity_hate -o corpus/toxic
    deps: [assets/toxic/train.csv.gz, assets/toxic/test.csv.gz]
    outputs: [corpus/toxic/train.spacy, corpus/toxic/dev.spacy, corpus/toxic/test.spacy]

  - name: train-toxic
    help: Train the multi-label classifier
    script:
      - >-
        python -m spacy train ${vars.toxic_config} --output training/toxic --gpu-id ${vars.gpu}
        --paths.train corpus/toxic/train.spacy --paths.dev corpus/toxic/dev.spacy
    deps: ["${vars.toxic_config}", corpus/toxic/train.spacy, corpus/toxic/dev.spacy]
    outputs: [training/toxic/model-best]

  - name: evaluate-toxic
    help: Judge it on the test part
    script:
      - python -m spacy_clinnlp evaluate training/toxic/model-best corpus/toxic/test.spacy -o metrics/toxic.json
    deps: [training/toxic/model-best, corpus/toxic/test.spacy]
    outputs: [metrics/toxic.json, metrics/toxic.html]

  # chunker: CoNLL-2000
  - name: verify-chunker
    help: Check the CoNLL-2000 files
    script:
      - python -m spacy_clinnlp.cli.project verify assets/conll2000 -o corpus/chunker/assets.json

  - name: convert-chunker
    help: Cut a dev part from the training sentences
    script:
      - >-
        python -m spacy_clinnlp convert assets/conll2000/train.txt --test assets/conll2000/test.txt
        --format conll --dev-share 0.05 -o corpus/chunker
    deps: [assets/conll2000/train.txt, assets/conll2000/test.txt]
    outputs: [corpus/chunker/train.spacy, corpus/chunker/dev.spacy, corpus/chunker/test.spacy]

  - name: train-chunker
    help: Train the chunker
    script:
      - >-
        python -m spacy train ${vars.chunker_config} --output training/chunker --gpu-id ${vars.gpu}
        --paths.train corpus/chunker/train.spacy --paths.dev corpus/chunker/dev.spacy
    deps: ["${vars.chunker_config}", corpus/chunker/train.spacy, corpus/chunker/dev.spacy]
    outputs: [training/chunker/model-best]

  - name: evaluate-chunker
    help: Judge it on the test part, and write the file that conlleval reads
    script:
      - >-
        python -m spacy_clinnlp evaluate training/chunker/model-best corpus/chunker/test.spacy
        -o metrics/chunker.json --predictions metrics/chunker.conll
    deps: [training/chunker/model-best, corpus/chunker/test.spacy]
    outputs: [metrics/chunker.json, metrics/chunker.html, metrics/chunker.conll]

  - name: rebuild-chunker-weights
    help: Train the weights that the package ships, from the GENIA and CRAFT treebanks
    script:
      - python -m spacy_clinnlp.cli.project verify assets/treebanks -o corpus/treebanks/assets.json
      - >-
        python -m spacy_clinnlp convert assets/treebanks/genia.tar.gz assets/treebanks/craft.tar.xz
        --format treebank --dev-share 0.04 --test-share 0 -o corpus/treebanks
      - >-
        python -m spacy train configs/chunker/shipped.cfg --output training/shipped_chunker
        --paths.train corpus/treebanks/train.spacy --paths.dev corpus/treebanks/dev.spacy
      - >-
        python -m spacy_clinnlp.cli.project copy
        training/shipped_chunker/model-best/clinnlp_chunker/weights.bin spacy_clinnlp/weights/chunker.bin

  # roles: PubMed RCT
  - name: verify-roles
    help: Check that the abstracts are there
    script:
      - python -m spacy_clinnlp.cli.project verify assets/pubmed_rct -o corpus/roles/assets.json

  - name: convert-roles
    help: Convert the abstracts
    script:
      - >-
        python -m spacy_clinnlp convert assets/pubmed_rct/train.txt --dev assets/pubmed_rct/dev.txt
        --test assets/pubmed_rct/test.txt --format pubmed-rct -o corpus/roles
    deps: [assets/pubmed_rct/train.txt, assets/pubmed_rct/dev.txt, assets/pubmed_rct/test.txt]
    outputs: [corpus/roles/train.spacy, corpus/roles/dev.spacy, corpus/roles/test.spacy]

  - name: train-roles
    help: Train the tagger of sentence roles
    script:
      - >-
        python -m spacy train ${vars.roles_config} --output training/roles --gpu-id ${vars.gpu}
        --paths.train corpus/roles/train.spacy --paths.dev corpus/roles/dev.spacy
    deps: ["${vars.roles_config}", corpus/roles/train.spacy, corpus/roles/dev.spacy]
    outputs: [training/roles/model-best]

  - name: evaluate-roles
    help: Judge it on the test part
    script:
      - python -m spacy_clinnlp evaluate training/roles/model-best corpus/roles/test.spacy -o metrics/roles.json
    deps: [training/roles/model-best, corpus/roles/test.spacy]
    outputs: [metrics/roles.json, metrics/roles.html]

  # role-baseline: one sentence at a time. --vars.role_baseline is bag_of_words, bigrams or mlp.
  - name: convert-role-baseline
    help: Convert the abstracts into single sentences
    script:
      - >-
        python -m spacy_clinnlp convert assets/pubmed_rct/train.txt --dev assets/pubmed_rct/dev.txt
        --test assets/pubmed_rct/test.txt --format pubmed-rct-sentences -o corpus/role_baseline
    deps: [assets/pubmed_rct/train.txt, assets/pubmed_rct/dev.txt, assets/pubmed_rct/test.txt]
    outputs: [corpus/role_baseline/train.spacy, corpus/role_baseline/dev.spacy, corpus/role_baseline/test.spacy]

  - name: train-role-baseline
    help: Train a classifier of single sentences
    script:
      - >-
        python -m spacy train configs/roles/${vars.role_baseline}.cfg --output training/role_baseline
        --paths.train corpus/role_baseline/train.spacy --paths.dev corpus/role_baseline/dev.spacy
    deps: ["configs/roles/${vars.role_baseline}.cfg", corpus/role_baseline/train.spacy, corpus/role_baseline/dev.spacy]
    outputs: [training/role_baseline/model-best]

  - name: evaluate-role-baseline
    help: Judge it on the test part
    script:
      - >-
        python -m spacy_clinnlp evaluate training/role_baseline/model-best corpus/role_baseline/test.spacy
        -o metrics/role_baseline.json
    deps: [training/role_baseline/model-best, corpus/role_baseline/test.spacy]
    outputs: [metrics/role_baseline.json, metrics/role_baseline.html]

  # sections: Open-i with its headings removed
  - name: convert-sections
    help: Turn the headings of Open-i into sentence labels
    script:
      - python -m spacy_clinnlp convert assets/NLMCXR_reports.tgz --format sections -o corpus/sections
    deps: [assets/NLMCXR_reports.tgz]
    outputs: [corpus/sections/train.spacy, corpus/sections/dev.spacy, corpus/sections/test.spacy]

  - name: train-sections
    help: Train a tagger that restores sections
    script:
      - >-
        python -m spacy train configs/roles/sections.cfg --output training/sections
        --paths.train corpus/sections/train.spacy --paths.dev corpus/sections/dev.spacy
    deps: [configs/roles/sections.cfg, corpus/sections/train.spacy, corpus/sections/dev.spacy]
    outputs: [training/sections/model-best]

  - name: evaluate-sections
    help: Judge it on the test part
    script:
      - python -m spacy_clinnlp evaluate training/sections/model-best corpus/sections/test.spacy -o metrics/sections.json
    deps: [training/sections/model-best, corpus/sections/test.spacy]
    outputs: [metrics/sections.json, metrics/sections.html]

  - name: build-anatomy
    help: Rebuild the anatomy's table of RadLex ids and rarer parts
    script:
      - python -m spacy_clinnlp.corpus.anatomy assets/anatomy/body_parts.json
    deps: [assets/anatomy/body_parts.json]
    outputs: [spacy_clinnlp/rules/data/anatomy/radlex.tsv]
    no_skip: true

  - name: unpack-mtsamples
    help: Unpack the transcriptions that `spacy project assets --extra` fetches
    script:
      - python -m spacy_clinnlp.corpus.mtsamples assets/notes/mtsamples.zip assets/notes/mtsamples.jsonl.gz
    deps: [assets/notes/mtsamples.zip]
    outputs: [assets/notes/mtsamples.jsonl.gz]

  - name: rebuild-redaction-weights
    help: Train the tagger that redaction ships, in about ten minutes. Needs the lexicon extra
    script:
      - python -m spacy_clinnlp.corpus.identifiers assets
    deps:
      - assets/notes/mtsamples.jsonl.gz
      - assets/wnut17/wnut17train.conll
      - assets/asq_phi/queries.txt
      - spacy_clinnlp/corpus/identifiers/passages
      - spacy_clinnlp/text/identifiers/lexicon.npz
    outputs: [spacy_clinnlp/weights/identifiers.npz]

  - name: build-lexicon
    help: Rebuild the word list that redaction ships, and after it the tagger. Needs the lexicon extra
    script:
      - python -m spacy_clinnlp.corpus.lexicon assets
    deps:
      - assets/notes/mtsamples.jsonl.gz
      - assets/ontology/disease_ontology_subset.obo
      - assets/toxic/train.csv.gz
      - assets/word_lists/surnames.txt.gz
      - assets/word_lists/first_names.txt.gz
    outputs: [spacy_clinnlp/text/identifiers/lexicon.npz]
