import keras
import numpy as np
import pytest
import tensorflow as tf
from hypothesis import given, settings
from hypothesis import strategies as st

from nmt_keras_ol.optimizers import PAR, PAS, PPAS, SoftPPAS


def learn_worked_example(optimizer, compiled=False):
    """θt = (1, 2) in two variables, and ℓ = 3θ₁ + 4θ₂ − 10."""
    theta = [keras.Variable(1.0), keras.Variable(2.0)]
    optimizer.build(theta)

    def learn():
        gradients = [tf.constant(3.0), tf.constant(4.0)]
        return optimizer.learn(lambda: (3 * theta[0] + 4 * theta[1] - 10, gradients), theta)

    lesson = (tf.function(learn) if compiled else learn)()
    return [float(variable.numpy()) for variable in theta], lesson


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize(
    ("rule", "options", "result"),
    [
        (PAS, dict(c=0.5), (0.85, 1.8)),
        (PAS, dict(c=0.5, k=2), (0.865, 1.82)),
        (PAS, dict(c=0.5, k=2, margin=0.5), (0.715, 1.62)),
        (PAS, dict(c=0.5, margin=-2), (1, 2)),
        (PPAS, dict(c=0.25), (0.85, 1.8)),
        (PPAS, dict(c=1, projection="sphere"), (0.4, 1.2)),
        (PPAS, dict(c=1, projection="ball"), (0.7, 1.6)),
        (PPAS, dict(c=0.25, projection="per_tensor"), (0.75, 1.75)),
        (PPAS, dict(c=1, k=2, margin=-2), (1, 2)),
        (PAR, dict(c=0.5, k=2), (0.415, 1.22)),
        (PAR, dict(c=0.5, noise=0), (0.7, 1.6)),
    ],
)
def test_worked_examples(rule, options, result, compiled):
    theta, lesson = learn_worked_example(rule(learning_rate=0.1, **options), compiled)
    assert theta == pytest.approx(result, abs=1e-6)
    assert float(lesson.loss) == 1
    assert bool(lesson.active) == (result != (1, 2))


def par_steps(seed, samples=1):
    optimizer, steps = PAR(learning_rate=0.1, c=0.5, noise=2.0, seed=seed), []
    theta = [keras.Variable(np.zeros(20000, "float32")) for _ in range(2)]
    for _ in range(samples):
        for variable, start in zip(theta, (1, 2), strict=True):
            variable.assign(np.full(20000, start))
        optimizer.learn(lambda: (1.0, [tf.fill([20000], 3.0), tf.fill([20000], 4.0)]), theta)
        steps.append(np.stack([variable.numpy() for variable in theta]))
    return steps


def test_par_with_one_step_has_the_worked_mean_and_deviation():
    [theta] = par_steps(seed=1)
    assert theta.mean(axis=1) == pytest.approx((0.7, 1.6), abs=0.003)
    assert theta.std(axis=1) == pytest.approx([0.05 * 2.0] * 2, rel=0.03)
    assert abs(np.corrcoef(theta)[0, 1]) < 0.03


def test_par_noise_is_seeded_and_new_for_each_sample():
    first, second = par_steps(seed=1, samples=2)
    assert np.array_equal(first, par_steps(seed=1)[0])
    assert not np.allclose(first, second)
    assert not np.allclose(first, par_steps(seed=2)[0])


@settings(max_examples=15)
@given(st.floats(1e-4, 1), st.floats(0.01, 2), st.integers(1, 4))
def test_ppas_always_ends_at_distance_c(rate, c, k):
    theta, _ = learn_worked_example(PPAS(rate, c=c, k=k))
    assert np.hypot(theta[0] - 1, theta[1] - 2) == pytest.approx(c, rel=1e-4)


@pytest.mark.parametrize("through", ["learn", "apply"])
def test_repeated_embedding_rows_are_summed_before_the_norm(through):
    table = keras.Variable(np.zeros((3, 1), "float32"))
    gradient = tf.IndexedSlices(tf.constant([[1.0], [2.0], [4.0]]), tf.constant([0, 0, 2]), [3, 1])
    optimizer = PPAS(0.1, c=1.0)
    if through == "learn":
        optimizer.learn(lambda: (1.0, [gradient]), [table])
    else:
        optimizer.apply([gradient], [table])
    assert table.numpy()[:, 0] == pytest.approx([-0.6, 0, -0.8])


@pytest.mark.parametrize("rule", [PAS, PPAS, PAR])
def test_an_infinite_gradient_in_a_later_step_undoes_the_whole_sample(rule):
    theta, gradients = keras.Variable(1.0), iter([1.0, np.inf, 1.0])
    lesson = rule(0.1, c=0.5, k=3).learn(lambda: (1.0, [tf.constant(next(gradients))]), [theta])
    assert (theta.numpy(), bool(lesson.finite)) == (1, False)


@pytest.mark.parametrize(
    "optimizer",
    [
        PAS(0.5, c=0.4, global_clipnorm=9.0),
        PPAS(0.5, c=0.1, projection="ball"),
        PAR(0.1, c=0.3, noise=0.2, seed=5),
        SoftPPAS(0.5, c=0.1, hypothesis_weight=0.4),
    ],
    ids=lambda optimizer: type(optimizer).__name__,
)
def test_fit_works_and_the_optimizer_is_saved_with_the_model(optimizer, tmp_path):
    keras.utils.set_random_seed(0)
    x = np.random.default_rng(0).normal(size=(64, 2))
    model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1)])
    model.compile(optimizer, "mse")
    losses = model.fit(x, x @ [[2.0], [-1.0]], epochs=10, batch_size=16, verbose=0).history["loss"]
    assert losses[-1] < losses[0] / 10
    model.save(tmp_path / "model.keras")
    loaded = keras.saving.load_model(tmp_path / "model.keras").optimizer
    assert (type(loaded), loaded.get_config()) == (type(optimizer), optimizer.get_config())
    assert int(loaded.iterations.numpy()) == 40


@pytest.mark.parametrize("options", [dict(k=2), dict(margin=1.0)])
def test_plain_apply_refuses_what_it_cannot_do(options):
    with pytest.raises(ValueError, match="call learn"):
        PAS(**options).apply([tf.constant(1.0)], [keras.Variable(1.0)])


@pytest.mark.parametrize("options", [dict(k=0), dict(c=-1), dict(projection="cube")])
def test_senseless_arguments_are_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        PPAS(**options)


@pytest.mark.parametrize(
    "options",
    [
        dict(clipnorm=2.0),
        dict(global_clipnorm=2.0),
        dict(clipvalue=2.0),
        dict(loss_scale_factor=4.0, weight_decay=0.1),
        dict(gradient_accumulation_steps=2, global_clipnorm=2.0),
    ],
    ids=lambda options: next(iter(options)),
)
def test_the_options_of_keras_act_as_they_do_on_its_own_sgd(options):
    def steps(optimizer):
        theta = [keras.Variable([1.0, 2.0]), keras.Variable(3.0)]
        optimizer.build(theta)
        for scale in (1.0, -0.2, 0.1, 3.0):
            optimizer.apply([scale * tf.constant([3.0, 4.0]), tf.constant(1.0)])
        assert optimizer.get_config().items() >= options.items()
        return np.hstack([variable.numpy() for variable in theta])

    wanted = steps(keras.optimizers.SGD(0.1, **options))
    assert steps(PAS(0.1, c=1.0, **options)) == pytest.approx(wanted)


def test_the_variables_of_a_rule_are_its_own_state():
    optimizer = PAR()
    optimizer.build([keras.Variable(np.zeros(5, "float32"))])
    assert [variable.shape for variable in optimizer.variables] == [(), (), (2,)]
