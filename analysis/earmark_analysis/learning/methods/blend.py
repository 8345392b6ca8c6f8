"""The violin-blend study's methods."""

from earmark_analysis.learning.projections.lda import Lda, ZScoredLda
from earmark_analysis.learning.projections.pca import Pca, ZScoredPca
from earmark_analysis.learning.projections.tsne import Tsne, ZScoredTsne

PRESETS = (Lda(), ZScoredLda(), Pca(), ZScoredPca(), Tsne(), ZScoredTsne())
