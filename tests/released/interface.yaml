# The interface of 119f4da. In a signature, * marks a keyword-only argument and = one with a default.
names:
  mltoolkit.GLOCAL: n_features=, *rank=, *n_groups=, *lam=, *lam2=, *lam3=, *lam4=, *fit_intercept=, *max_iter=, *random_state=
  mltoolkit.GLOCAL.decision_function: X
  mltoolkit.GLOCAL.fit: X, Y, observed=
  mltoolkit.GLOCAL.predict: X
  mltoolkit.LDFM: n_features=, *lam=, *max_iter=, *coding=, *memory_mb=
  mltoolkit.LDFM.decode: Z
  mltoolkit.LDFM.encode: X
  mltoolkit.LDFM.fit: X, Y
  mltoolkit.LDFM.reconstruction_errors: X, Y
  mltoolkit.LIFT: beta=, *estimator=, *C=, *tol=, *solver=, *max_centres=, *memory_mb=, *random_state=, *n_jobs=
  mltoolkit.LIFT.decision_function: X
  mltoolkit.LIFT.fit: X, Y
  mltoolkit.LIFT.label_centres: label
  mltoolkit.LIFT.label_features: X, label
  mltoolkit.LIFT.predict: X
  mltoolkit.LIFT.score: X, y, sample_weight=
  mltoolkit.LSDM: betas=, *features=, *scatter=, *reg=, *estimator=, *C=, *tol=, *solver=, *max_centres=, *memory_mb=, *random_state=, *n_jobs=
  mltoolkit.LSDM.decision_function: X
  mltoolkit.LSDM.fit: X, Y
  mltoolkit.LSDM.label_centres: label
  mltoolkit.LSDM.label_features: X, label
  mltoolkit.LSDM.predict: X
  mltoolkit.LSDM.score: X, y, sample_weight=
  mltoolkit.MCLS: n_features=, *k=, *ranking=, *memory_mb=, *n_jobs=
  mltoolkit.MCLS.fit: X, Y
  mltoolkit.MSSL: n_features=, *alpha=, *beta=, *k=, *max_iter=, *tol=, *memory_mb=, *n_jobs=
  mltoolkit.MSSL.fit: X, Y
  mltoolkit.BinaryRelevance: estimator=, *C=, *tol=, *solver=, *random_state=, *n_jobs=
  mltoolkit.BinaryRelevance.decision_function: X
  mltoolkit.BinaryRelevance.fit: X, Y
  mltoolkit.BinaryRelevance.predict: X
  mltoolkit.BinaryRelevance.score: X, y, sample_weight=
  mltoolkit.Calibrated: estimator=, *threshold=, *at_least_one=, *folds=, *random_state=
  mltoolkit.Calibrated.decision_function: X
  mltoolkit.Calibrated.fit: X, Y
  mltoolkit.Calibrated.predict: X
  mltoolkit.Calibrated.predict_proba: X
  mltoolkit.Calibrated.score: X, y, sample_weight=
  mltoolkit.ClassifierChain: estimator=, *order=, *C=, *tol=, *solver=, *random_state=, *n_jobs=
  mltoolkit.ClassifierChain.decision_function: X
  mltoolkit.ClassifierChain.fit: X, Y
  mltoolkit.ClassifierChain.predict: X
  mltoolkit.ClassifierChain.score: X, y, sample_weight=
  mltoolkit.EnsembleOfChains: estimator=, *n_chains=, *subsample=, *C=, *tol=, *solver=, *random_state=, *n_jobs=
  mltoolkit.EnsembleOfChains.decision_function: X
  mltoolkit.EnsembleOfChains.fit: X, Y
  mltoolkit.EnsembleOfChains.predict: X
  mltoolkit.EnsembleOfChains.score: X, y, sample_weight=
  mltoolkit.IterativeStratification: folds=, seed=
  mltoolkit.IterativeStratification.get_n_splits: X=, y=, groups=
  mltoolkit.IterativeStratification.split: X, y, groups=
  mltoolkit.KernelRidgeClassifier: widths=, penalties=, *geometry=, *memory_mb=, *random_state=, *n_jobs=
  mltoolkit.KernelRidgeClassifier.decision_function: X
  mltoolkit.KernelRidgeClassifier.fit: X, Y
  mltoolkit.KernelRidgeClassifier.predict: X
  mltoolkit.KernelRidgeClassifier.score: X, y, sample_weight=
  mltoolkit.LDFMPlus: n_features=, *lam=
  mltoolkit.LDFMPlus.decode: Z
  mltoolkit.LDFMPlus.encode: X
  mltoolkit.LDFMPlus.fit: X, Y
  mltoolkit.LSDMPlus: '*second_view=, *correction=, *score_centres=, *geometry=, *memory_mb=, *random_state=, *n_jobs='
  mltoolkit.LSDMPlus.decision_function: X
  mltoolkit.LSDMPlus.fit: X, Y
  mltoolkit.LSDMPlus.predict: X
  mltoolkit.LSDMPlus.score: X, y, sample_weight=
  mltoolkit.MLkNN: k=, *smoothing=, *memory_mb=, *n_jobs=
  mltoolkit.MLkNN.decision_function: X
  mltoolkit.MLkNN.fit: X, Y
  mltoolkit.MLkNN.predict: X
  mltoolkit.MLkNN.prefix_scores: X_train, Y_train, X_test
  mltoolkit.MLkNN.score: X, y, sample_weight=
  mltoolkit.Preprocessor: scaling=
  mltoolkit.Preprocessor.fit: X, y=
  mltoolkit.Preprocessor.transform: X
  mltoolkit.RandomSelector: n_features=, *random_state=
  mltoolkit.RandomSelector.fit: X, Y
  mltoolkit.ShuffledLabels: selector=, n_features=, *random_state=
  mltoolkit.ShuffledLabels.fit: X, Y
  mltoolkit.VarianceSelector: n_features=
  mltoolkit.VarianceSelector.fit: X, Y
  mltoolkit.datasets: null
  mltoolkit.load_model: path
  mltoolkit.metrics: null
  mltoolkit.save: model, path
  mltoolkit.stats: null
  mltoolkit.datasets.CATALOGUE: null
  mltoolkit.datasets.Dataset: X, Y, feature_names, label_names, name, n_train=
  mltoolkit.datasets.fetch: name, data_dir=
  mltoolkit.datasets.load: name_or_path, *part=, *labels=, *data_dir=, *test_path=
  mltoolkit.metrics.average_precision: Y, scores
  mltoolkit.metrics.coverage: Y, scores
  mltoolkit.metrics.example_f1: Y, predicted
  mltoolkit.metrics.get: name
  mltoolkit.metrics.hamming_loss: Y, predicted
  mltoolkit.metrics.macro_auc: Y, scores
  mltoolkit.metrics.macro_f1: Y, predicted
  mltoolkit.metrics.micro_f1: Y, predicted
  mltoolkit.metrics.ndcg_at_k: Y, scores, k=
  mltoolkit.metrics.one_error: Y, scores
  mltoolkit.metrics.precision_at_k: Y, scores, k=
  mltoolkit.metrics.ranking_loss: Y, scores
  mltoolkit.metrics.scorer: name
  mltoolkit.metrics.subset_accuracy: Y, predicted
  mltoolkit.stats.bonferroni_dunn: table, control=, higher_is_better=, alpha=
  mltoolkit.stats.friedman: table, higher_is_better=, alpha=
  mltoolkit.stats.nemenyi: table, higher_is_better=, alpha=
  mltoolkit.stats.wilcoxon_holm: table, alpha=
  mltoolkit.stats.win_tie_loss: table, higher_is_better=
  mltoolkit.evaluation.protocol.Classification: record=
  mltoolkit.evaluation.protocol.Classification.accepts: estimator
  mltoolkit.evaluation.protocol.Classification.run: estimator, fold, metrics
  mltoolkit.evaluation.selection.FeatureCurve: classifier, n_features=, pca=, missing=, meaning=, grid=, budget=, metrics=, max_features=, sizes=
  mltoolkit.evaluation.selection.FeatureCurve.accepts: estimator
  mltoolkit.evaluation.selection.FeatureCurve.run: estimator, fold, metrics
  mltoolkit.evaluation.selection.Selection: classifier, n_features=, pca=, missing=, meaning=, grid=, budget=, metrics=
  mltoolkit.evaluation.selection.Selection.accepts: estimator
  mltoolkit.evaluation.selection.Selection.run: estimator, fold, metrics
  mltoolkit.evaluation.selection.Sensitivity: classifier, n_features=, pca=, missing=, meaning=, grid=, budget=, metrics=
  mltoolkit.evaluation.selection.Sensitivity.accepts: estimator
  mltoolkit.evaluation.selection.Sensitivity.run: estimator, fold, metrics
  mltoolkit.evaluation.splits.Auto: folds=, repeats=
  mltoolkit.evaluation.splits.Auto.choose: n, own_split
  mltoolkit.evaluation.splits.Files: ''
  mltoolkit.evaluation.splits.HoldOut: repeats=, train_share=
  mltoolkit.evaluation.splits.KFold: folds=
  mltoolkit.models.named.NamedModel: pipeline, columns, label_names
  mltoolkit.models.named.NamedModel.decision_function: X
  mltoolkit.models.named.NamedModel.of: model
  mltoolkit.models.named.NamedModel.predict: X
  mltoolkit.models.named.NamedModel.predict_proba: X
  mltoolkit.models.named.NamedModel.trained: pipeline, data, rows
  mltoolkit.evaluation.protocol.Fold: X_train, Y_train, X_test, Y_test, feature_names, seed, imputed=
  mltoolkit.evaluation.protocol.Fold.of: dataset, split, scaling, seed
  mltoolkit.evaluation.protocol.Outcome: scores=, values=, curves=, details=
  mltoolkit.evaluation.protocol.Outcome.add_point: curve, step, value
  mltoolkit.evaluation.protocol.Outcome.timing: name
  mltoolkit.classifiers.base.MultiLabelClassifier: ''
  mltoolkit.classifiers.base.MultiLabelClassifier.decision_function: X
  mltoolkit.classifiers.base.MultiLabelClassifier.fit: X, Y
  mltoolkit.classifiers.base.MultiLabelClassifier.predict: X
  mltoolkit.classifiers.base.MultiLabelClassifier.score: X, y, sample_weight=
  mltoolkit.selectors.base.Selector: ''
  mltoolkit.selectors.base.Selector.fit: X, Y
  mltoolkit.models.serving._load_pyfunc: path
options:
  dataset: [bibtex, birds, cal500, computers, corel16k1, corel16k2, corel5k, digits, emotions, enron, eurlex_dc,
    eurlex_sm, file, flags, genbase, image, langlog, mediamill, medical, rcv1s1, rcv1s2, reference, scene, slashdot,
    tmc2007, yeast]
  algorithm: [br, calibrated, cc, ecc, extra_trees, glocal, kernel_ridge, ldfm, ldfm_plus, ldfm_plus_shuffled, ldfm_shuffled,
    lift, lsdm, lsdm_beta_0.01, lsdm_beta_0.05, lsdm_beta_0.1, lsdm_beta_0.2, lsdm_distances, lsdm_plus, lsdm_plus_no_correction,
    lsdm_plus_no_score_centres, lsdm_plus_one_view, lsdm_plus_plain, lsdm_summed, lsdm_unsquared, lsdm_weights,
    mcls, mlknn, mssl, random, variance]
  protocol: [classification, feature_curve, missing_labels, selection, sensitivity, tuned_curve, tuning]
  split: [auto, files, holdout, kfold, stratified]
  beta_grid: [paper, wide]
  lambda_grid: [paper, wide]
  sweep: [best, best_ablation, best_large, best_selectors, beta_sensitivity, ldfm_missing, ldfm_reconstruction,
    ldfm_selection, ldfm_sensitivity, lsdm_ablation, lsdm_large, lsdm_regular, quickstart]
  hydra/launcher: [parallel, slurm]
keys:
  ? ''
  : [dataset.name, dataset.path, dataset.test_path, dataset.labels, dataset.scaling, algorithm._target_, algorithm.betas,
    protocol._target_, protocol.record, split._target_, split.folds, split.repeats, beta_grid.betas, lambda_grid.lams,
    lambda_grid.iterations, metrics, seed, n_jobs, output_dir, data_dir, experiment, report, dry_run, force, reuse_stale,
    split_jobs]
  algorithm=br: [algorithm._target_]
  algorithm=calibrated: [algorithm._target_, algorithm.estimator._target_, algorithm.threshold, algorithm.at_least_one]
  algorithm=cc: [algorithm._target_]
  algorithm=ecc: [algorithm._target_, algorithm.n_chains, algorithm.subsample]
  algorithm=extra_trees: [algorithm._target_, algorithm.n_estimators]
  algorithm=glocal: [algorithm._target_, algorithm._tuning_.budget, algorithm._tuning_.grid.lam3, algorithm._tuning_.grid.lam4,
    algorithm._tuning_.grid.n_groups, algorithm._tuning_.grid.rank]
  algorithm=kernel_ridge: [algorithm._target_]
  algorithm=ldfm: [algorithm._target_, algorithm.lam, algorithm.max_iter, algorithm._tuning_.grid.lam, algorithm._tuning_.grid.max_iter]
  algorithm=ldfm_plus: [algorithm._target_, algorithm.lam]
  algorithm=ldfm_plus_shuffled: [algorithm._target_, algorithm.selector._target_]
  algorithm=ldfm_shuffled: [algorithm._target_, algorithm.selector._target_]
  algorithm=lift: [algorithm._target_, algorithm.beta]
  algorithm=lsdm: [algorithm._target_, algorithm.betas]
  algorithm=lsdm_beta_0.01: [algorithm._target_, algorithm.betas]
  algorithm=lsdm_beta_0.05: [algorithm._target_, algorithm.betas]
  algorithm=lsdm_beta_0.1: [algorithm._target_, algorithm.betas]
  algorithm=lsdm_beta_0.2: [algorithm._target_, algorithm.betas]
  algorithm=lsdm_distances: [algorithm._target_, algorithm.betas, algorithm.features]
  algorithm=lsdm_plus: [algorithm._target_]
  algorithm=lsdm_plus_no_correction: [algorithm._target_, algorithm.correction]
  algorithm=lsdm_plus_no_score_centres: [algorithm._target_, algorithm.score_centres]
  algorithm=lsdm_plus_one_view: [algorithm._target_, algorithm.second_view]
  algorithm=lsdm_plus_plain: [algorithm._target_, algorithm.geometry]
  algorithm=lsdm_summed: [algorithm._target_, algorithm.betas, algorithm.scatter]
  algorithm=lsdm_unsquared: [algorithm._target_, algorithm.betas, algorithm.scatter]
  algorithm=lsdm_weights: [algorithm._target_, algorithm.betas, algorithm.features]
  algorithm=mcls: [algorithm._target_]
  algorithm=mlknn: [algorithm._target_, algorithm.k]
  algorithm=mssl: [algorithm._target_, algorithm._tuning_.grid.alpha, algorithm._tuning_.grid.beta]
  algorithm=random: [algorithm._target_]
  algorithm=variance: [algorithm._target_]
  protocol=classification: [protocol._target_, protocol.record]
  protocol=feature_curve algorithm=ldfm: [protocol._target_, protocol.classifier._target_, protocol.n_features,
    protocol.pca, protocol.max_features, protocol.metrics]
  protocol=missing_labels algorithm=ldfm: [protocol._target_, protocol.classifier._target_, protocol.n_features,
    protocol.pca, protocol.missing, protocol.meaning, protocol.metrics]
  protocol=selection algorithm=ldfm: [protocol._target_, protocol.classifier._target_, protocol.n_features, protocol.pca]
  protocol=sensitivity algorithm=ldfm: [protocol._target_, protocol.classifier._target_, protocol.n_features, protocol.pca,
    protocol.grid.lam, protocol.grid.max_iter, protocol.budget, protocol.metrics]
  protocol=tuned_curve algorithm=ldfm: [protocol._target_, protocol.classifier._target_, protocol.n_features, protocol.pca,
    protocol.max_features, protocol.metrics, protocol.grid.lam, protocol.grid.max_iter, protocol.budget]
  protocol=tuning algorithm=ldfm: [protocol._target_, protocol.classifier._target_, protocol.n_features, protocol.pca,
    protocol.grid.lam, protocol.grid.max_iter, protocol.budget, protocol.metrics]
  split=auto: [split._target_, split.folds, split.repeats]
  split=files: [split._target_]
  split=holdout: [split._target_, split.repeats, split.train_share]
  split=kfold: [split._target_, split.folds]
  split=stratified: [split._target_, split.folds]
commands:
  bench: [cases, datasets, threads, repeats, data_dir]
  describe: [dataset, path, labels, test_path, data_dir]
  predict: [model, input, output, probabilities]
  report: [sweep, control, metrics, output_dir]
  reproduce: [output_dir, docs]
  sync: [output_dir, sweep, rebuild]
  ui: [output_dir, port]
  run: []
  train: [model]
