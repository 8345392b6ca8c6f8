"""The learning methods, by name."""

from earmark_analysis.errors import InputError
from earmark_analysis.learning.methods.base import Method
from earmark_analysis.learning.methods.lda import Lda
from earmark_analysis.learning.methods.pca import Pca
from earmark_analysis.learning.methods.tsne import Tsne

METHODS: dict[str, Method] = {
    method.name: method
    for method in (Lda(), Lda(z_scored=True), Pca(), Pca(z_scored=True), Tsne(), Tsne(z_scored=True))
}


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise InputError(f"There is no method '{name}'. Choose one of {', '.join(METHODS)}.")
    return METHODS[name]
