"""The violin-blend paper's analysis as a researcher would script it with librosa and scikit-learn."""

import csv
import sys
from pathlib import Path

import librosa
import matplotlib.pyplot as plt
import numpy as np
from scipy.stats import mannwhitneyu
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.manifold import TSNE
from sklearn.preprocessing import StandardScaler


def mfccs(path: Path) -> np.ndarray:
    samples, rate = librosa.load(path, sr=None)
    window = rate // 10
    trimmed = librosa.effects.trim(samples)[0]
    return librosa.feature.mfcc(y=trimmed, sr=rate, n_mfcc=14, n_fft=window, hop_length=window // 2, window="hamming").T


def main(table: Path) -> None:
    rows = list(csv.DictReader(table.read_text().splitlines()))
    clips = [mfccs(table.parent / row["clip"]) for row in rows]
    labels = np.array([row["blend"] == "high" for row in rows])
    owner = np.repeat(np.arange(len(clips)), [len(clip) for clip in clips])
    raw = np.concatenate(clips)
    for scaling, frames in (("raw", raw), ("z", StandardScaler().fit_transform(raw))):
        for name, method in (("pca", PCA(0.95)), ("lda", LinearDiscriminantAnalysis()), ("tsne", TSNE(3))):
            points = method.fit_transform(frames, labels[owner])
            right = 0
            for left_out in range(len(clips)):
                kept = owner != left_out
                if name != "tsne":  # scikit-learn's t-SNE cannot place new points, so it is fitted once
                    points = method.fit(frames[kept], labels[owner][kept]).transform(frames)
                centres = [points[kept & (labels[owner] == label)].mean(axis=0) for label in (False, True)]
                right += np.linalg.norm(centres - points[~kept].mean(axis=0), axis=1).argmin() == labels[left_out]
            means = np.array([points[owner == clip].mean(axis=0) for clip in range(len(clips))])
            print(name, scaling, right / len(clips), mannwhitneyu(means[labels], means[~labels]).pvalue)
            figure, (boxes, cluster) = plt.subplots(1, 2)
            boxes.boxplot([means[labels, 0], means[~labels, 0]])
            cluster.scatter(means[:, 0], means[:, -1], c=labels)
            figure.savefig(table.parent / f"{name}_{scaling}.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
