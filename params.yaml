# Every size, grid and seed. docs/params.md describes the keys.
version: 1
seed: 0

# The data sets that are downloaded. Each is a DVC stage, data@<name>.
datasets: [mnist]

studies:
  universum_digits:
    title: Universum on small digits
    notes:
      - >-
        The protocol of universum_mnist, scaled down to the 8 x 8 digits that come with
        scikit-learn: 3 against 8, with 30 training and 30 validation rows. The other 297 rows of
        the two digits are the test set.
    labels: {svm: SVM, averaging: "U-SVM, averaging", digit1: "U-SVM, digit 1", digit9: "U-SVM, digit 9"}
    demo: true
    inputs: data/builtin
    data: digits
    split: {kind: digit_pair, digits: [3, 8], train: 30, validation: 30, pools: {digit1: [1], digit9: [9]}, pool_size: 100}
    trials: 20
    trials_per_job: 40
    methods:
      svm:
        kernel: rbf
        grid: {C: [0.1, 1, 10, 100], gamma: [0.03, 0.1, 0.3, 1]}
      averaging:
        kind: universum
        base: svm
        generator: averaging
        size: 100
        grid: &digits_grid {universum_weight: [0.01, 0.03, 0.1, 0.3, 1], epsilon: [0, 0.05, 0.1, 0.2]}
      digit1: {kind: universum, base: svm, pool: digit1, grid: *digits_grid}
      digit9: {kind: universum, base: svm, pool: digit9, grid: *digits_grid}
    settings:
      rbf:
      linear:
        methods: {svm: {kernel: linear, grid: {gamma: null}}, digit1: null, digit9: null}
    figures: [projections]

  universum_mnist:
    title: Universum on MNIST
    notes:
      - >-
        Digits 5 against 8, with 1,000 training and 1,000 validation rows, MNIST's 1,866 test rows
        of these digits, and 1,000 Universum rows. C and gamma are chosen for the SVM on the
        validation rows; each U-SVM keeps them, and chooses universum_weight and epsilon there.
    labels: {svm: SVM, averaging: "U-SVM, averaging", digit1: "U-SVM, digit 1", digit3: "U-SVM, digit 3"}
    inputs: data/mnist
    data: mnist
    split: {kind: digit_pair, digits: [5, 8], train: 1000, validation: 1000, pools: {digit1: [1], digit3: [3]}, pool_size: 1000}
    trials: 10
    trials_per_job: 4
    methods:
      svm:
        kernel: rbf
        grid: {C: [0.1, 1, 10, 100], gamma: [0.004, 0.008, 0.016, 0.032, 0.064]}
      averaging:
        kind: universum
        base: svm
        generator: averaging
        size: 1000
        grid: &mnist_grid {universum_weight: [0.001, 0.01, 0.1, 1], epsilon: [0, 0.05, 0.1, 0.2, 0.4]}
      digit1: {kind: universum, base: svm, pool: digit1, grid: *mnist_grid}
      digit3: {kind: universum, base: svm, pool: digit3, grid: *mnist_grid}
    settings:
      rbf:
      linear:
        methods:
          svm: {kernel: linear, grid: {C: [0.003, 0.01, 0.03, 0.1, 0.3, 1], gamma: null}}
          digit1: null
          digit3: null
    figures: [projections]
