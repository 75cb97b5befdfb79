package news.crawl;

import com.alibaba.fastjson.JSON;
import com.alibaba.fastjson.JSONArray;
import com.alibaba.fastjson.JSONObject;
import java.util.*;
import news.model.Article;
import org.apache.commons.lang3.StringUtils;
import org.jsoup.Jsoup;
import org.jsoup.nodes.Document;
import org.jsoup.nodes.Element;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import us.codecraft.webmagic.*;
import us.codecraft.webmagic.model.HttpRequestBody;
import us.codecraft.webmagic.processor.PageProcessor;
import us.codecraft.webmagic.selector.Selectable;
import us.codecraft.webmagic.utils.HttpConstant;

/**
 * 抓取新闻列表和正文。
 */
public class NewsProcessor implements PageProcessor {
    private static final Logger LOG = LoggerFactory.getLogger(NewsProcessor.class);
    private static final String BASE = "http://127.0.0.1:8000";
    private static final int PAGE_SIZE = 2;

    static int saved = 0;

    private Site site = Site.me().setSleepTime(0) // no pause on loopback
            .setRetryTimes(1);

    @Override
    public void process(Page page) {
        if (page.getUrl().regex("/list/\\d+").match()) {
            list(page);
        } else if (page.getUrl().toString().endsWith("/prices")) {
            prices(page);
        } else {
            story(page);
        }
    }

    private void list(Page page) {
        // 列表页：每条新闻带上它的栏目
        for (Selectable row : page.getHtml().xpath("//li[@class='story']").nodes()) {
            String link = row.links().get();
            page.addTargetRequest(new Request(link).putExtra("section", row.$("b", "text").toString()));
        }
        int total = Integer.parseInt(page.getHtml().xpath("//span[@id='total']/text()").get().trim());
        for (int i = 2; i <= (total + PAGE_SIZE - 1) / PAGE_SIZE; i++) {
            page.addTargetRequest(BASE + "/list/" + i);
        }
        if (page.getUrl().get().endsWith("/1")) {
            Map<String, Object> form = new HashMap<>();
            form.put("currency", "元");
            Request request = new Request(BASE + "/prices");
            request.setMethod(HttpConstant.Method.POST);
            request.setRequestBody(HttpRequestBody.form(form, "utf-8"));
            page.addTargetRequest(request);
        }
        page.setSkip(true);
    }

    private void prices(Page page) {
        JSONObject answer = JSON.parseObject(page.getRawText());
        JSONArray rows = answer.getJSONObject("data").getJSONArray("rows");
        List<String> prices = new ArrayList<>();
        for (int i = 0; i < rows.size(); i++) {
            JSONObject row = rows.getJSONObject(i);
            prices.add(row.getString("price") + " x" + row.getIntValue("count") + " " + row.get("note"));
        }
        page.putField("title", page.getJson().jsonPath("$.sent").get());
        page.putField("prices", prices);
    }

    private void story(Page page) {
        Document document = Jsoup.parse(page.getRawText());
        Article article = new Article();
        article.setTitle(page.getHtml().xpath("//h1/text()").toString());
        article.setSourceURL(page.getUrl().get().replaceAll("^http://[^/]+", ""));
        article.setWordCount(document.select("div.body p").text().split("\\s+").length);
        for (Element tag : document.getElementsByClass("tag")) {
            if (StringUtils.isNotBlank(tag.text())) article.getTags().add(tag.attr("href"));
        }
        String section = page.getRequest().getExtra("section");
        LOG.info("read {} in {}", article.getTitle(), section);
        page.putField("title", article.getTitle());
        page.putField("byline", section + " by " + page.getHtml().css("p.author", "text"));
        page.putField("article", JSON.toJSONString(article));
    }

    @Override
    public Site getSite() {
        return site;
    }

    public static void main(String[] args) {
        Spider.create(new NewsProcessor())
                .addUrl(BASE + "/list/1")
                .addPipeline(new TitlePipeline())
                .thread(2)
                .run();
        System.out.println("saved " + saved);
    }
}
