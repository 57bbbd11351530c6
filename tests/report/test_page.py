import base64
import re

from spacy_clinnlp.report.frame import plot, render_page


def svg_of(markup):
    return base64.b64decode(re.search(r"base64,([^\"]+)", markup)[1]).decode()


def test_a_title_stays_text_and_no_script_may_run():
    page = render_page("base.html", title="<script>alert(1)</script>")
    assert "<script>" not in page
    assert "script-src &#39;none&#39;" in page


def test_a_plot_keeps_labels_as_text_and_repeats_its_bytes():
    def draw(axes):
        axes.loglog([1, 1000], [1, 1000])
        axes.set_title(r"$\oops$ <b> 胸")

    markup = plot(draw, 'A "line"')
    assert r"$\oops$ &lt;b&gt; 胸" in svg_of(markup)
    assert ">1,000<" in svg_of(markup)
    assert 'alt="A &#34;line&#34;"' in markup
    assert plot(draw, 'A "line"') == markup
