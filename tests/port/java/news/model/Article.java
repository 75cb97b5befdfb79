package news.model;

import java.util.ArrayList;
import java.util.List;

/** One story. */
public class Article {
    private String title;
    private String sourceURL;
    private int wordCount;
    private List<String> tags = new ArrayList<>();

    public String getTitle() { return title; }
    public void setTitle(String title) { this.title = title; }
    public String getSourceURL() { return sourceURL; }
    public void setSourceURL(String sourceURL) { this.sourceURL = sourceURL; }
    public int getWordCount() { return wordCount; }
    public void setWordCount(int wordCount) { this.wordCount = wordCount; }
    public List<String> getTags() { return tags; }
}
