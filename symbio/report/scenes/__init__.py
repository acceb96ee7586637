"""What maps and charts are made of (shapes, axes), and how that becomes SVG (svg) or a Matplotlib figure (figure).

A page needs only SVG, and writing that directly is some thirty times quicker than drawing it with Matplotlib.
"""
