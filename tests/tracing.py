"""Most of the tests' time goes to building graphs. These make that cheaper."""

import keras
import tensorflow as tf
from tensorflow.python.util import tf_stack


def skip_stack_traces():
    """TensorFlow stores the Python stack with every operation, and pytest's stack is deep.

    It serves only error messages, which then do not say where an operation was made.
    """
    one_for_all = tf_stack.extract_stack()
    tf_stack.extract_stack = lambda *_, **__: one_for_all
    tf.debugging.disable_traceback_filtering()
    keras.config.disable_traceback_filtering()


def optimize_graphs(wanted):
    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": not wanted})
