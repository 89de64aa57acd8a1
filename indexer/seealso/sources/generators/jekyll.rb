# Prints what Jekyll publishes of the site in the current folder. Nothing is rendered or written.
require "jekyll"
require "json"

answer = $stdout.dup
$stdout.reopen($stderr)
Jekyll.logger.log_level = :error

begin
  own = Jekyll.configuration({})
  # Drafts are read too, so that they can be listed as such.
  safe = own.merge("safe" => true, "plugins" => [], "whitelist" => [], "disable_disk_cache" => true,
                   "markdown" => "kramdown", "future" => true, "unpublished" => true)
  site = begin
    Jekyll::Site.new(safe)
  rescue Jekyll::Errors::MissingDependencyException
    Jekyll::Site.new(safe.merge("theme" => nil))
  end
  site.read
  site.future, site.unpublished = own["future"], own["unpublished"]
  base = site.config["url"].to_s.chomp("/") + "/#{site.config["baseurl"]}/".squeeze("/").chomp("/")

  site_files = (site.pages + site.documents).uniq.filter_map do |page|
    file = File.expand_path(page.path, site.source)
    if page.is_a?(Jekyll::StaticFile)
      { file: file, url: nil } if page.extname == ".md"
    elsif page.output_ext == ".html"
      shown = page.write? && site.publisher.publish?(page) && !page.data["redirect_to"]
      data = site.frontmatter_defaults.all(page.relative_path, page.type).merge(page.data)
      data = data.reject { |_, value| value.is_a?(Jekyll::Excerpt) }
      told = data.slice("title", "categories", "tags")
      # Jekyll gives a document with no date the time of the build.
      told["date"] = data["date"].iso8601 if data["date"].is_a?(Time) && data["date"] != site.time
      { file: file, url: shown ? base + page.url : nil, told: told,
        front_matter: data.reject { |key, _| %w[date slug draft].include?(key) },
        language: (data["lang"] || site.config["lang"]).to_s }
    end
  end
  copied = site.static_files.select { |file| file.extname == ".md" }
  site_files += copied.map { |file| { file: file.path, url: nil } }
  answer.puts JSON.generate(Array(own["plugins"]).map(&:to_s))
  answer.puts JSON.generate(content: site.source, base_url: base, site_files: site_files, judged: ["published"])
rescue StandardError, Psych::SyntaxError => e
  abort "Error: #{e.message.lines.first}"
end
