"""Plotly figures of results, and the 2-D layouts behind them."""
