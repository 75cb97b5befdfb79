from webmagic_scrapy.selectors import Html

URL = "https://example.com/shop/list.html?page=1"

SHOP = """<!DOCTYPE html>
<html><head><title> Tea   shop </title><script>var page = {"id": 7};</script></head>
<body>
<div id="main" class="Wide list">
  <h1>Our <em>best</em>&nbsp;teas</h1>
  <ul>
    <li class="item new" data-id="1"><a href="/tea/1">Green</a> <b>4.50</b></li>
    <li class="ad"><a href="https://ads.example.net/?a=1&amp;b=2">Advert</a></li>
    <li class="item" data-id="2"><a href="2.html" title=" Thé Noir ">Black</a> <b>6</b>
      <ul><li data-id="3"><a>Smoked</a></li></ul>
    </li>
  </ul>
  <p>one<br>two</p><p></p><p> </p>
  <table><tr><th>Size</th><td>Small</td><td>Large</td></tr></table>
  <input name="gift" type="checkbox" checked="checked">
</div>
</body></html>"""


def shop():
    return Html(SHOP, URL)
