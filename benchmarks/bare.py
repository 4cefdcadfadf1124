"""The browser benchmark's unit: a slider that redraws a scatter of `?n=` points."""

import numpy as np
import plotly.graph_objects as go
import sklearn  # noqa: F401
import streamlit as st

seed = st.select_slider("λ · ridge", range(100), 50)
xy = np.random.default_rng(seed).normal(size=(2, int(st.query_params.get("n", 1797))))
st.metric("Target accuracy", seed)
with st.container(key="embeddings"):
    st.plotly_chart(go.Figure(go.Scattergl(x=xy[0], y=xy[1], mode="markers")))
